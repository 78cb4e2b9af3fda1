"""The whole import of the DBpedia sample, beside rdflib only parsing the same files.

    python -m benchmarks.graph_import [--times 10]

Each measurement has a process of its own, so that its peak memory is its own.
"""

import argparse
import gzip
import os
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

SAMPLE_DATA = Path(os.environ.get("PLACEMUSIC_SAMPLE_DATA", "../shared/data"))

Work = Callable[[], object]


def rdflib_parse(files: list[Path], folder: str) -> Work:
    import logging

    import rdflib

    logging.disable()  # It would log each malformed date, which is not parsing.
    graph = rdflib.Graph()

    def work() -> None:
        for path in files:
            with gzip.open(path) as file:
                graph.parse(file, format=path.suffixes[-2][1:])  # type: ignore[arg-type]

    return work


def our_import(files: list[Path], folder: str) -> Work:
    import django

    os.environ.update(PLACEMUSIC_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="placemusic.settings")
    django.setup()
    from apps.backups.upgrades import bring_up_to_date
    from apps.jobs.progress import Progress
    from apps.knowledge.sources import import_file

    bring_up_to_date()

    def work() -> None:
        for path in files:
            import_file(path, Progress())

    return work


def measure(prepare: Callable[[list[Path], str], Work], files: list[Path]) -> tuple[float, ...]:
    with tempfile.TemporaryDirectory() as folder:
        work = prepare(files, folder)
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        return time.perf_counter() - wall, time.process_time() - cpu, peak_mb


def report(
    title: str, prepare: Callable[[list[Path], str], Work], files: list[Path]
) -> tuple[float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        wall_s, cpu_s, peak_mb = pool.submit(measure, prepare, files).result()
    print(f"{title:<28}{wall_s:7.1f} s{cpu_s:7.1f} CPU s{peak_mb:7.0f} MB", flush=True)
    return wall_s, cpu_s


def write_enlarged(files: list[Path], times: int, path: Path) -> None:
    """Write one dump with the sample many times over, each about other things.

    Its labels no longer repeat the names in the IRIs, so it gives half as many facts again as the
    sample does. Compare it only with another such dump.
    """
    with gzip.open(path, "wb", compresslevel=1) as dump:
        for copy in range(times):
            for source in (file for file in files if ".nt" in file.suffixes):
                with gzip.open(source) as lines:
                    while block := b"".join(lines.readlines(1 << 20)):
                        dump.write(block.replace(b"/resource/", b"/resource/%d_" % copy))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=10, help="size of the larger dump; 0 skips it")
    times = parser.parse_args().times
    files = sorted((SAMPLE_DATA / "dbpedia").glob("*.gz"))
    if not files:
        parser.error("no sample data: set PLACEMUSIC_SAMPLE_DATA")

    ours = report("placemusic, whole import", our_import, files)
    theirs = report("rdflib, parsing only", rdflib_parse, files)
    wall, cpu = ours[0] / theirs[0], ours[1] / theirs[1]
    print(f"The import takes {wall:.2f} of rdflib's time, and {cpu:.2f} of its CPU.", flush=True)
    if times:
        with tempfile.TemporaryDirectory() as folder:
            costs = []
            for copies in (1, times):
                write_enlarged(files, copies, dump := Path(folder) / "enlarged.nt.gz")
                costs.append(report(f"placemusic, a dump of {copies}", our_import, [dump]))
        wall, cpu = (large / small for small, large in zip(*costs, strict=True))
        print(f"{times} times the triples take {wall:.1f} times as long, and {cpu:.1f} in CPU.")


if __name__ == "__main__":
    main()
