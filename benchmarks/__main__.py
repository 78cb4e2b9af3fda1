"""Runs every benchmark, or those named, each in a process of its own.

A benchmark is any module here that can be run as a script. One that fails stops no other.
"""

import subprocess
import sys
from pathlib import Path

scripts = sorted(Path(__file__).parent.glob("[a-z]*.py"))
runnable = [path.stem for path in scripts if '__name__ == "__main__"' in path.read_text()]
if unknown := [name for name in sys.argv[1:] if name not in runnable]:
    sys.exit(f"There is no benchmark {unknown[0]}. Choose from {', '.join(runnable)}.")
failed = []
for name in sys.argv[1:] or runnable:
    print(f"\n=== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed.append(name)
if failed:
    sys.exit(f"\nThese failed: {', '.join(failed)}.")
