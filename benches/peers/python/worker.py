"""The counterpart of benches/tool-worker, with the same arguments and protocol."""

import json
import sys
import time

import library  # noqa: F401 (importing it registers its rows)
from ready_made import TOOLS

for line in sys.stdin:
    name, arguments = line.split(" ", 1)
    cpu, wall = time.process_time(), time.perf_counter()
    output = TOOLS[name](**json.loads(arguments))
    wall_ms, cpu_ms = (time.perf_counter() - wall) * 1e3, (time.process_time() - cpu) * 1e3
    print(json.dumps({"cpu_ms": cpu_ms, "wall_ms": wall_ms, "output": output}), flush=True)
