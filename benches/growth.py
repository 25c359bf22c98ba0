"""Shows how time and memory grow with the work.

Rows: w1 w2 w3a w3b w4 (ten times the size), memory (100,000 runs), tools (a tenth of the large inputs).
"""

from harness import callers, cases, inputs, setup, workloads
from harness.process import serving
from harness.table import Table, figure

LARGER = {
    "w1": "5,000 conversations in sequence",
    "w2": "2,000 turns",
    "w3a": "500,000 deltas",
    "w3b": "10 MB of tool input",
    "w4": "10,000 conversations at once",
    "memory": "100,000 conversations in sequence",
}

options = setup.parser(__doc__).parse_args()
rows = setup.chosen(options.rows, [*LARGER, "tools"])
builder = setup.Builder(options.work, options.no_build)


def grow_workloads() -> None:
    client = [builder.ours("workload-client") / "workload-client"]
    header = ["Work", "Times the bytes", "Times the CPU", "CPU ms", "Usual peak MiB", "Peak MiB"]
    table = Table(header, 1, options.write)
    with workloads.scripted_server() as origin:
        for row in filter(rows.__contains__, LARGER):
            name, scale = ("w1", 200) if row == "memory" else (row, 10)
            usual = sorted((workloads.run(client, origin, name) for _ in range(3)), key=lambda run: run.cpu_ms)[1]
            large = workloads.run(client, origin, name, scale)
            # Every request of w2 holds the whole history.
            times = large.sent_bytes / usual.sent_bytes if name == "w2" else scale
            figures = [times, large.cpu_ms / usual.cpu_ms, large.cpu_ms, usual.peak_mib, large.peak_mib]
            table.add(f"{name}, {LARGER[row]}", *map(figure, figures))


def tool_cpu_ms(scale: float) -> dict[tuple[str, str], float]:
    folder = inputs.create(builder.work, scale)
    with serving(["node", setup.BENCHES / "services.mjs", folder / "www"]) as ports:
        with callers.worker([builder.tools() / "tool-worker", folder, *map(str, ports)]) as rust:
            large = [case for case in cases.tool_cases(f"http://127.0.0.1:{ports[0]}", scale) if case.scales]
            return {(case.name, case.label): callers.best(case, [rust])[0].cpu_ms for case in large}


if set(rows) - {"tools"}:
    grow_workloads()
if "tools" in rows:
    tenth, whole = tool_cpu_ms(0.1), tool_cpu_ms(1)
    growth = Table(["Tool", "Input", "Times the CPU of a tenth of it"], 2, options.write)
    for tool, label in whole:
        growth.add(f"`{tool}`", label, figure(whole[tool, label] / tenth[tool, label]))
