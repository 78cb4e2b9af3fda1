"""Naming the process that runs a job, so that its own machine can tell when it has ended."""

import socket
from functools import cache

import psutil


def worker_name(pid: int) -> str:
    return f"{_machine()}:{pid}"


def has_ended(worker: str) -> bool:
    """Of a process on another machine, only its heartbeat tells."""
    machine, _, pid = worker.rpartition(":")
    if machine != _machine():
        return False
    try:
        # Where nobody reaps orphans, as in many containers, a dead one lingers.
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


@cache
def _machine() -> str:
    """Cloned machines and containers can share a host name, but not their first process's start."""
    starts = (process.info["create_time"] for process in psutil.process_iter(["create_time"]))
    return f"{socket.gethostname()}/{round(100 * next(filter(None, starts))):x}"
