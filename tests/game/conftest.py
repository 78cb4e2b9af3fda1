import pytest

from apps.game.dealer import forget_stock
from apps.game.glossary import recent_glossary


@pytest.fixture(autouse=True)
def nothing_remembered():
    forget_stock()
    recent_glossary.forget()
