"""Running and measuring child processes."""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Cost:
    cpu_ms: float
    wall_ms: float
    output: str


def measure(command: Command, directory: Path | None = None, given: bytes = b"", env: dict[str, str] | None = None) -> Cost:
    """Runs a command, which must succeed. The CPU time includes that of its children."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=directory, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        child.stdin.write(given)
        child.stdin.close()
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
    if status:
        raise SystemExit(f"{' '.join(map(str, command))} failed: {output[:1000]!r}")
    return Cost((usage.ru_utime + usage.ru_stime) * 1e3, wall * 1e3, output.decode(errors="replace"))


@contextmanager
def serving(command: Command) -> Iterator[list[int]]:
    """Starts a server that prints its loopback ports on one line."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield [int(port) for port in server.stdout.readline().split()]
        finally:
            server.terminate()
