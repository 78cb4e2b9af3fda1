import pytest
from threadpoolctl import threadpool_limits

from apps.jobs.progress import Progress
from apps.tagging.taggers.listener import ListenerTagger


@pytest.fixture(scope="package", autouse=True)
def one_core():
    """As in the pipeline. BLAS's own threads only slow such small products down."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def tagger(model_dir):
    return ListenerTagger(model_dir, Progress())
