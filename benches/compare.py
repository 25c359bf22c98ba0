"""Builds agent-core and its peers, runs them in turns and prints the comparison.

Rows: w1 w2 w3a w3b w4 w5 dispatch rebuild clean crates. Needs cargo, node, npm and GNU time.
"""

import re
from functools import cache
from pathlib import Path
from statistics import median

from harness import builds, setup, workloads
from harness.builds import OURS
from harness.process import Command, measure
from harness.table import Table, figure

FLOOR = "floor"
ROWS = [*workloads.TITLES, "dispatch", "rebuild", "clean", "crates"]

parser = setup.parser(__doc__)
parser.add_argument("--runs", type=int, default=7, help="runs of each client in w1 to w4")
parser.add_argument("--peer-target", type=Path, help="a cargo target folder for the peers, to reuse what it holds")
options = parser.parse_args()
rows = setup.chosen(options.rows, ROWS)
builder = setup.Builder(options.work, options.no_build)


@cache
def peer(name: str) -> Path:
    return builder.peer(name, (options.peer_target or builder.work / "peers").resolve())


@cache
def rust_clients() -> dict[str, Command]:
    ours = builder.ours("workload-client") / "workload-client"
    return {OURS: [ours], **{name: [peer(name) / "client"] for name in ("rig", "misanthropic", FLOOR)}}


@cache
def overlap_clients() -> dict[str, Command]:
    clients = {name: command for name, command in rust_clients().items() if name != FLOOR}
    typescript: Command = ["node", builder.typescript()]
    return {**clients, "TypeScript SDK": typescript, "TypeScript SDK, eager": [*typescript, "eager"]}


@cache
def dispatchers() -> dict[str, Path]:
    ours = builder.ours("bench-dispatch") / "bench-dispatch"
    return {OURS: ours, **{name: peer(name) / "dispatch" for name in ("llm-tool", "rig", FLOOR)}}


def report(work: str, unit: str, results: dict[str, float], whole: bool = False) -> None:
    shown = {name: f"{value:.0f}" if whole else figure(value) for name, value in results.items()}
    best, *others = sorted(results.keys() - {OURS, FLOOR}, key=results.__getitem__)
    ratio = f"{results[OURS] / results[best]:.2f}"
    rest = "; ".join(f"{name} {shown[name]}" for name in others)
    table.add(work, unit, shown[OURS], f"{best} {shown[best]}", ratio, shown.get(FLOOR, ""), rest)


def workload(name: str, origin: str) -> None:
    clients, count = (overlap_clients(), 1) if name == "w5" else (rust_clients(), options.runs)
    # The first run makes the server render its replies.
    workloads.run(clients[OURS], origin, name)
    rounds = [{who: workloads.run(client, origin, name) for who, client in clients.items()} for _ in range(count)]
    title = workloads.TITLES[name]
    if name == "w5":
        report(title, "wall ms", {who: run.gap_ms for who, run in rounds[0].items()})
        return
    report(title, "CPU ms", {who: median(runs[who].cpu_ms for runs in rounds) for who in clients})
    if name == "w4":
        report(title, "peak MiB", {who: median(runs[who].peak_mib for runs in rounds) for who in clients})


def dispatch_ns(program: Path) -> float:
    """The first figure, which is that of the default settings."""
    return float(re.findall(r": (\d+) ns", measure([program]).output)[0])


for row in rows:
    if row in workloads.TITLES:
        overlap_clients() if row == "w5" else rust_clients()
    elif row == "dispatch":
        dispatchers()

table = Table(["Work", "Unit", OURS, "Best peer", "Ratio", "Floor", "Other peers"], 2, options.write)
with workloads.scripted_server() as server:
    for row in rows:
        if row in workloads.TITLES:
            workload(row, server)
if "dispatch" in rows:
    # A run is shorter than a shared machine's slow spells, so a median can compare a slow one with a fast one.
    timings = [{who: dispatch_ns(program) for who, program in dispatchers().items()} for _ in range(11)]
    report("One dispatch, text in to text out", "wall ns", {who: min(t[who] for t in timings) for who in dispatchers()})
if "rebuild" in rows:
    report("Rebuild of a 100-tool crate", "CPU s", builds.rebuild_seconds(builder.work, 3))
if "clean" in rows:
    report("Clean debug build of a one-tool agent", "CPU s", builds.clean_build_seconds(builder.work))
if "crates" in rows:
    report("Dependencies without the client", "crates", builds.crate_counts(builder.work), whole=True)
