"""Every command, job and page at three sizes of a lumpy catalogue, the worst growth first.

    python -m benchmarks.everything [--only PATTERN] [--sizes NAME...] [--keep FOLDER] [--all]

Times are CPU time, with start-up for commands and jobs. "Growth" is the large site's time over the
medium's, and over ten if the work itself is tenfold: 1 is in step with the work. A page's "(first)"
row is what a new process spends once. The API's endpoints are in api.py.
"""

import argparse
import gc
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from filelock import FileLock

from benchmarks import catalogue
from benchmarks.whole import pages, site, work
from tests.sites import Site

SIZES = {"demo": (25, 62), "medium": (1000, 10_000), "large": (10_000, 100_000)}
WORST_SHOWN = 25
FLOOR_S = 0.005  # Added to each time, so that a tiny one's noise is no growth.
SLOW_PAGE_S = 0.25


def step(name, folder, size, only):
    """Build the site in this folder, or time one part of it. Each needs a process of its own."""
    gc.set_threshold(20_000)  # As the site does.
    data = catalogue.start_site(folder / "data")
    if name == "build":
        site.build(folder, *SIZES[size])
        return
    os.chdir(folder)
    world, is_wanted = json.loads(Path("world.json").read_text()), re.compile(only).search
    if name == "pages":
        rows = pages.measure(world, is_wanted)
    else:
        rows = work.measure(Site(folder, PLACEMUSIC_DATA_DIR=str(data)), world["ids"], is_wanted)
    with Path("rows.jsonl").open("w", buffering=1) as file:
        file.writelines(f"{json.dumps(row)}\n" for row in rows)


def rows_of(size, part, keep, only):
    """Build the site unless it was kept, and time a copy of it."""

    def run(name, folder):
        arguments = ["--step", name, "--folder", folder, "--sizes", size, "--only", only]
        subprocess.run([sys.executable, "-m", __spec__.name, *arguments], check=True)

    built, copy = keep / size, keep / f"{size}-{part}"
    with FileLock(keep / f"{size}.lock"):
        if not (built / "world.json").exists():
            shutil.rmtree(built, ignore_errors=True)
            run("build", built)
    shutil.rmtree(copy, ignore_errors=True)
    run(part, shutil.copytree(built, copy))
    print(f"Timed the {size} site's {part}.", file=sys.stderr)
    rows = map(json.loads, (copy / "rows.jsonl").read_text().splitlines())
    return {row["name"]: row for row in rows}


def rows_by_size(sizes, keep, only):
    """The largest site's work takes one core for as long as all the rest takes the other."""
    *rest, longest = product(sizes, ["pages", "work"])
    with ThreadPoolExecutor(2) as pool:
        parts = {key: pool.submit(rows_of, *key, keep, only) for key in [longest, *rest]}
    return {size: parts[size, "pages"].result() | parts[size, "work"].result() for size in sizes}


def growths(by_size):
    """Compare the last two sizes, row by row."""
    *_, smaller, larger = [*by_size] * 2
    more_work = SIZES[larger][1] / SIZES[smaller][1]
    return {
        name: (row["cpu_s"] + FLOOR_S)
        / (by_size[smaller][name]["cpu_s"] + FLOOR_S)
        / (more_work if row.get("is_bulk") else 1)
        for name, row in by_size[larger].items()
    }


def report(by_size, show_all):
    growth, (*_, larger) = growths(by_size), by_size.values()
    worst_first = sorted(growth, key=growth.get, reverse=True)
    print(f"{'CPU ms':58}", *(f"{size:>7}" for size in by_size), "Growth")
    shown = 0
    for position, name in enumerate(worst_first):
        if show_all or position < WORST_SHOWN or larger[name]["cpu_s"] > SLOW_PAGE_S:
            times = (f"{1000 * rows[name]['cpu_s']:7.0f}" for rows in by_size.values())
            print(f"{name[:58]:58}", *times, f"{growth[name]:6.1f}", larger[name].get("note", ""))
            shown += 1
    print(f"{len(larger) - shown} more rows grow less, and take under {SLOW_PAGE_S} s.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="time the rows whose names this matches")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--keep", type=Path, help="keep the sites here, for the next run")
    parser.add_argument("--all", action="store_true", help="show the quick rows too")
    parser.add_argument("--step", help=argparse.SUPPRESS)
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        step(options.step, options.folder, options.sizes[0], options.only)
        return
    with tempfile.TemporaryDirectory(prefix="placemusic-benchmark-") as scratch:
        (keep := (options.keep or Path(scratch)).resolve()).mkdir(parents=True, exist_ok=True)
        report(rows_by_size(options.sizes, keep, options.only), options.all)


if __name__ == "__main__":
    main()
