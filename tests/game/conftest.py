import pytest

from apps.game.dealer import forget_stock
from apps.game.glossary import forget_glossary


@pytest.fixture(autouse=True)
def nothing_remembered():
    forget_stock()
    forget_glossary()
