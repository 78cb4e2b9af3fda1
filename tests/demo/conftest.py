from importlib.util import find_spec

import pytest

from apps.demo.jobs import LIBRARIES
from tests.conftest import missing


@pytest.fixture(scope="session")
def synthesis():
    if not all(map(find_spec, LIBRARIES)):
        missing('no demo libraries: pip install ".[demo]"')
    from apps.demo import synthesis

    return synthesis
