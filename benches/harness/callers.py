"""The ways to call a tool, and timing them in turns."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .cases import Case
from .process import Command, Cost

Caller = Callable[[Case], Cost]
Exchange = Callable[[bytes], bytes]
SECONDS_A_CALLER = 0.4
MOST_RUNS = 50


@contextmanager
def dialogue(command: Command, env: dict[str, str] | None = None) -> Iterator[Exchange]:
    """A process that answers what it is sent with one line."""
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:

        def exchange(request: bytes) -> bytes:
            assert child.stdin and child.stdout
            child.stdin.write(request)
            child.stdin.flush()
            if answer := child.stdout.readline():
                return answer
            raise SystemExit(f"{command[0]} ended without an answer")

        yield exchange


@contextmanager
def worker(command: Command) -> Iterator[Caller]:
    """A process that times each call itself."""
    with dialogue(command) as exchange:
        yield lambda case: Cost(**json.loads(exchange(f"{case.name} {case.arguments}\n".encode())))


def rpc(method: str, params: str) -> bytes:
    return f'{{"jsonrpc":"2.0","id":{time.monotonic_ns() % 10**12},"method":"{method}","params":{params}}}\n'.encode()


def list_tools(exchange: Exchange) -> Any:
    """Opens an MCP session."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
    exchange(rpc("initialize", json.dumps(hello)))
    ready = b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n'
    return json.loads(exchange(ready + rpc("tools/list", "{}")))["result"]["tools"]


def first_list(command: Command, env: dict[str, str] | None = None) -> Cost:
    """From starting a server to its list of tools."""
    start = time.perf_counter()
    with dialogue(command, env) as exchange:
        count = len(list_tools(exchange))
        return Cost(0, (time.perf_counter() - start) * 1e3, f"{count} tools")


@contextmanager
def mcp(command: Command, env: dict[str, str]) -> Iterator[Caller]:
    """Round trips to one server. Only the wall clock is read."""
    with dialogue(command, env) as exchange:

        def call(case: Case) -> Cost:
            request = rpc("tools/call", f'{{"name":"{case.name}","arguments":{case.arguments}}}')
            start = time.perf_counter()
            answer = exchange(request)
            wall_ms = (time.perf_counter() - start) * 1e3
            result = json.loads(answer).get("result", {"isError": True})
            if result.get("isError"):
                raise SystemExit(f"{case.name} over MCP: {answer[:1000]!r}")
            return Cost(0, wall_ms, result["content"][0]["text"])

        list_tools(exchange)
        yield call


def best(case: Case, callers: list[Caller]) -> list[Cost]:
    """Each caller's least times. They take turns; each runs at least twice, since a first call can load libraries."""
    costs: list[list[Cost]] = [[] for _ in callers]
    for run in range(MOST_RUNS):
        for caller, own in zip(callers, costs):
            if run < 2 or sum(cost.wall_ms for cost in own) / 1e3 < SECONDS_A_CALLER:
                own.append(caller(case))
                if case.expected not in own[-1].output:
                    raise SystemExit(f"{case.name}, {case.label}: no {case.expected!r} in {own[-1].output[:1000]!r}")
    return [Cost(min(cost.cpu_ms for cost in own), min(cost.wall_ms for cost in own), "") for own in costs]
