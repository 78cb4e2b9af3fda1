"""Naming the process that runs a job, so that its own machine can tell when it has ended."""

import os
import socket
import uuid
import zlib
from functools import cache
from pathlib import Path


def worker_name(pid: int) -> str:
    return f"{_machine()}:{pid}"


def has_ended(worker: str) -> bool:
    """Of a process on another machine, only its heartbeat tells."""
    machine, _, pid = worker.rpartition(":")
    if machine != _machine():
        return False
    try:
        os.kill(int(pid), 0)  # Signal 0 only asks whether the process exists.
        # Where nobody reaps orphans, as in many containers, a dead one lingers.
        return "(zombie)" in Path(f"/proc/{pid}/status").read_text()
    except OSError as error:
        return isinstance(error, ProcessLookupError)


@cache
def _machine() -> str:
    """Cloned machines and containers can share a host name, but not their process ids."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text()
        identity = f"{boot}{Path('/proc/self/ns/pid').readlink()}"
    except OSError:  # Not Linux.
        identity = str(uuid.getnode())
    return f"{socket.gethostname()}/{zlib.crc32(identity.encode()):08x}"
