"""Runs a client against the scripted server and checks that it did all the work."""

import json
import resource
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .process import Command, measure, serving
from .setup import BENCHES

TITLES = {
    "w1": "w1, 500 short conversations",
    "w2": "w2, 200 turns of 8 KB results",
    "w3a": "w3a, 50,000 text deltas",
    "w3b": "w3b, 1 MB of streamed tool input",
    "w4": "w4, 1,000 conversations at once",
    "w5": "w5, four tools overlapping the stream",
}


@dataclass
class Run:
    cpu_ms: float
    peak_mib: float
    sent_bytes: int
    gap_ms: float
    """From the first request to the one that carries the results, in w5."""


def expected(workload: str, scale: int) -> tuple[int, ...]:
    """Conversations, requests, tool calls and bytes of final text."""
    return {
        "w1": (500 * scale, 1000 * scale, 500 * scale, 2000 * scale),
        "w2": (1, 200 * scale + 1, 200 * scale, 4),
        "w3a": (1, 1, 0, 250_000 * scale),
        "w3b": (1, 2, 1, 4),
        "w4": (1000 * scale, 5000 * scale, 4000 * scale, 4000 * scale),
        "w5": (1, 2, 4, 4),
    }[workload]


@contextmanager
def scripted_server() -> Iterator[str]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 32_768), most_files))
    with serving(["node", BENCHES / "server.mjs"]) as [port]:
        yield f"http://127.0.0.1:{port}"


def run(client: Command, origin: str, workload: str, scale: int = 1) -> Run:
    name = workload if scale == 1 else f"{workload}x{scale}"
    # A direct child's peak memory would start at this process's size.
    with tempfile.NamedTemporaryFile("r") as peak_kib:
        cost = measure(["time", "-f", "%M", "-o", peak_kib.name, *client, name, f"{origin}/{name}"])
        peak_mib = int(peak_kib.read()) / 1024
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{origin}/stats") as reply:
        stats = json.load(reply)
    seen = (stats["verified"], stats["requests"], *map(int, cost.output.split()))
    if seen != expected(workload, scale):
        raise SystemExit(f"{client[0]} {name}: saw {seen}, expected {expected(workload, scale)}; {stats}")
    return Run(cost.cpu_ms, peak_mib, stats["bytes"], stats["gap_ms"] or 0)
