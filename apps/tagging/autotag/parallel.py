"""Analysing many files on every core."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from apps.catalog.audio.decoding import UnreadableAudioError
from apps.tagging.taggers.base import Analysis, Tagger

logger = logging.getLogger(__name__)

MAX_THREADS = 16  # Each holds a clip and its spectra, and a worker must stay under 1 GB.


def analyse_files(
    tagger: Tagger, paths: Sequence[Path]
) -> Iterator[Analysis | UnreadableAudioError]:
    """Yield each file's analysis, or what prevented it, in the order of the paths."""
    threads = min(cpu_count(), MAX_THREADS)
    with threadpool_limits(1):
        yield from Parallel(threads, backend="threading", return_as="generator")(
            delayed(_analyse)(tagger, path) for path in paths
        )


def _analyse(tagger: Tagger, path: Path) -> Analysis | UnreadableAudioError:
    try:
        return tagger.analyse(path)
    except UnreadableAudioError as error:
        return UnreadableAudioError(str(error))  # Its traceback would keep the samples alive.
    except Exception as error:  # Or one odd file would stop every later run at the same point.
        logger.exception("Analysing %s crashed.", path)
        return UnreadableAudioError(f"its analysis crashed ({error!r})")
