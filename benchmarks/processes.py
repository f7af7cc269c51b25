"""Running a whole command, and watching its time and memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

from benchmarks.timing import duration

MEGABYTE = 1e6


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int  # of the command and its workers together, sampled
    own_cpu_seconds: float
    silent_seconds: float  # until it first wrote to standard output, sampled

    @property
    def memory(self) -> str:
        return f"{self.peak_bytes / MEGABYTE:,.0f} MB"

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.memory}"


def python(*arguments: object, status: int = 0, environment: Mapping[str, Any] | None = None) -> Usage:
    began, peak, cpu, silence = time.perf_counter(), 0, 0.0, 0.0
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(command, stdout=output, stderr=subprocess.PIPE, env=environment)
        while True:
            try:
                errors = process.communicate(timeout=min(0.2, 0.01 + (time.perf_counter() - began) / 20))[1]
                break
            except subprocess.TimeoutExpired:
                if not os.fstat(output.fileno()).st_size:
                    silence = time.perf_counter() - began
                with suppress(psutil.NoSuchProcess):
                    cpu = sum(process.cpu_times()[:2])
                    peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children()]))
    if process.returncode != status:
        raise SystemExit(errors.decode() or f"{command} ended with {process.returncode}")
    return Usage(time.perf_counter() - began, peak, cpu, silence)


def numforest(*arguments: object, **options: Any) -> Usage:
    return python("-m", "numforest", *arguments, **options)
