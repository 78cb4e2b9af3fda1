"""Analysing many files on every core."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from apps.catalog.audio.decoder import UnreadableAudioError
from apps.tagging.taggers.base import Analysis, Tagger

logger = logging.getLogger(__name__)

MAX_THREADS = 16  # Each holds a clip and its spectra, and a worker must stay under 1 GB.


def thread_count() -> int:
    return min(cpu_count(), MAX_THREADS)


def analyse_files(
    tagger: Tagger, files: Sequence[AbstractContextManager[Path]]
) -> Iterator[Analysis | UnreadableAudioError]:
    """Yield each file's analysis, or its fault, in order. A file is borrowed in its turn."""
    with threadpool_limits(1):
        yield from Parallel(thread_count(), backend="threading", return_as="generator")(
            delayed(_analyse)(tagger, file) for file in files
        )


def _analyse(tagger: Tagger, file: AbstractContextManager[Path]) -> Analysis | UnreadableAudioError:
    with file as path:
        try:
            return tagger.analyse(path)
        except UnreadableAudioError as error:
            return UnreadableAudioError(str(error))  # Its traceback would keep the samples alive.
        except Exception as error:  # Or one odd file would stop every later run at the same point.
            logger.exception("Analysing %s crashed.", path)
            return UnreadableAudioError(f"its analysis crashed ({error!r})")
