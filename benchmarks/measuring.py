"""The timers that the benchmarks share."""

import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

# Started afresh, because a child's peak memory begins at that of the process that forked it.
REPORTER = """
import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(done.returncode)
"""


class Cost(NamedTuple):
    cpu_s: float
    peak_mb: float

    def __str__(self):
        return f"{self.cpu_s:.1f} CPU-s, {self.peak_mb:.0f} MB"


def cost_of(site, *arguments, is_refused=False):
    """Run one of the site's commands, start-up included."""
    command = [sys.executable, "-c", REPORTER, *site.program, *map(str, arguments)]
    done = subprocess.run(command, env=site.env, capture_output=True, text=True)
    assert done.returncode == is_refused, done.stderr
    return Cost(*map(float, done.stdout.split()))


def cpu_ms_of(process):
    """By Linux's clock for another process, since psutil's times move in steps of 10 ms."""
    return 1000 * time.clock_gettime((~process.pid << 3) | 2)


def median_ms(call, items):
    times = []
    for item in items:
        start = time.perf_counter()
        call(item)
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def at_each_size(main, module, arguments, sizes):
    """Call `main(places, tracks, ...)` at the size asked for, or at each in a new process."""
    if arguments:
        places, tracks, *options = arguments
        print(f"{int(places):,} places, {int(tracks):,} tracks", *options, flush=True)
        main(int(places), int(tracks), *options)
    else:
        for size in sizes:
            subprocess.run([sys.executable, "-m", module, *map(str, size)], check=True)
