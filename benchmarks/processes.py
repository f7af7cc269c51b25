"""Running a whole command, and watching its time and memory."""

import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

MEGABYTE = 1e6


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int  # of the command and its workers together, sampled
    own_cpu_seconds: float

    @property
    def memory(self) -> str:
        return f"{self.peak_bytes / MEGABYTE:,.0f} MB"


def python(*arguments: object, status: int = 0) -> Usage:
    began, peak, cpu = time.perf_counter(), 0, 0.0
    command = [sys.executable, *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while True:
        try:
            errors = process.communicate(timeout=min(0.2, 0.01 + (time.perf_counter() - began) / 20))[1]
            break
        except subprocess.TimeoutExpired:
            with suppress(psutil.NoSuchProcess):
                cpu = sum(process.cpu_times()[:2])
                peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children()]))
    if process.returncode != status:
        raise SystemExit(errors.decode() or f"{command} ended with {process.returncode}")
    return Usage(time.perf_counter() - began, peak, cpu)


def numforest(*arguments: object, status: int = 0) -> Usage:
    return python("-m", "numforest", *arguments, status=status)
