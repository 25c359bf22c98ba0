"""Times each ready-made tool, and the rest of the library, beside what a Python user would write.

Rows: a tool's name, or save, load, extract, build, first-list. Needs cargo, node and bubblewrap.
"""

import os
from contextlib import ExitStack

from harness import callers, cases, inputs, setup
from harness.cases import Case
from harness.process import Command, Cost, measure, serving
from harness.table import Table, figure

parser = setup.parser(__doc__)
options = parser.parse_args()
builder = setup.Builder(options.work, options.no_build)
programs, python, folder = builder.tools(), builder.python(), inputs.create(builder.work, 1)


def program(http_port: int, smtp_port: int) -> tuple[Command, dict[str, str]]:
    """The `agent-tools` command and environment, set up as the worker is."""
    url = f"http://127.0.0.1:{http_port}"
    flags = ["--root", str(folder / "root"), "--database", f"sqlite:{folder / 'shop.db'}", "--calendar", str(folder / "events")]
    flags += ["--allow-host", f"127.0.0.1:{http_port}", "--allow-recipient", "@example.com"]
    env = {name: os.environ[name] for name in ("PATH", "HOME")}
    env |= {"SMTP_URL": f"smtp://127.0.0.1:{smtp_port}?tls=none", "SMTP_FROM": "agent@example.com", "SLACK_BOT_TOKEN": "xoxb-test"}
    services = ["SLACK", "SEARXNG", "OPEN_METEO", "OPEN_METEO_GEOCODING", "FRANKFURTER"]
    env |= dict.fromkeys([f"{service}_BASE_URL" for service in services], url)
    return [programs / "agent-tools", *flags], env


def compared(ours: Cost, theirs: Cost) -> list[str]:
    cpu_ratio = f"{ours.cpu_ms / theirs.cpu_ms:.2f}" if theirs.cpu_ms else ""
    return [figure(ours.wall_ms), figure(theirs.wall_ms), f"{ours.wall_ms / theirs.wall_ms:.2f}", cpu_ratio]


with ExitStack() as stack:
    ports = stack.enter_context(serving(["node", setup.BENCHES / "services.mjs", folder / "www"]))
    tool_cases = list(cases.tool_cases(f"http://127.0.0.1:{ports[0]}", 1))
    library_cases = list(cases.library_cases())
    rows = setup.chosen(options.rows, [*dict.fromkeys(case.name for case in tool_cases + library_cases), "first-list"])

    settings = [str(folder), *map(str, ports)]
    rust = stack.enter_context(callers.worker([programs / "tool-worker", *settings]))
    peer = stack.enter_context(callers.worker([python, setup.PEERS / "python" / "worker.py", *settings]))
    command, environment = program(*ports)
    over_mcp = stack.enter_context(callers.mcp([*command, "mcp"], environment))

    def from_a_shell(case: Case) -> Cost:
        return measure([*command, "call", case.name, "-"], folder, case.arguments.encode(), environment)

    header = ["Tool", "Input", "`ToolSet::call`, ms", "Python, ms", "Ratio", "CPU ratio", "`agent-tools call`, ms", "MCP, ms"]
    table = Table(header, 2, options.write)
    for case in tool_cases:
        if case.name in rows:
            ours, theirs, *others = callers.best(case, [rust, peer, from_a_shell, over_mcp])
            table.add(f"`{case.name}`", case.label, *compared(ours, theirs), *(figure(cost.wall_ms) for cost in others))

    table = Table(["Work", "Rust, ms", "Python, ms", "Ratio", "CPU ratio"], 1, options.write)
    if "save" in rows or "load" in rows:
        for caller in (rust, peer):
            caller(cases.CONVERSATION)
            caller(library_cases[0])
    for case in library_cases:
        if case.name in rows:
            table.add(case.label, *compared(*callers.best(case, [rust, peer])))
    if "first-list" in rows:
        case = cases.case("first-list", "Start an MCP server and get `tools/list`", "21 tools")
        official: Command = [python, setup.PEERS / "python" / "mcp_server.py", *settings]
        starts = callers.best(case, [lambda _: callers.first_list([*command, "mcp"], environment), lambda _: callers.first_list(official)])
        table.add(case.label, *compared(*starts))
