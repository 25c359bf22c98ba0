"""The calls that are timed. Their labels describe a scale of 1."""

import itertools
import json
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from .inputs import lines, records

FRESH = "<a new number for each call>"
"""SQLite writes nothing for an update that changes nothing."""
serials = itertools.count()


@dataclass
class Case:
    name: str
    label: str
    template: str
    expected: str
    """Text that every implementation's result must hold."""
    scales: bool

    @property
    def arguments(self) -> str:
        return self.template.replace(FRESH, str(next(serials)))


def case(name: str, label: str, expected: str, scales: bool = False, **arguments: object) -> Case:
    return Case(name, label, json.dumps(arguments, ensure_ascii=False), expected, scales)


def tool_cases(url: str, scale: float) -> Iterator[Case]:
    rng = random.Random(1)

    def scaled(count: float) -> int:
        return int(count * scale)

    yield case("query_database", "one row by key", "R-77", sql="SELECT * FROM orders WHERE id = ?", params=[77])
    grouped = "SELECT region, count(*), avg(total) FROM orders GROUP BY region"
    yield case("query_database", "`GROUP BY`, a million rows", "region 49", True, sql=grouped)
    top = "SELECT * FROM orders WHERE status = 'shipped' ORDER BY total DESC LIMIT 100"
    yield case("query_database", "top 100 of a million rows", "shipped", True, sql=top)
    inserted, changed = '"rows_inserted":1', '"rows_changed":1'
    yield case("insert_record", "a short row", inserted, table="notes", data={"body": "Call back on Monday."})
    yield case("insert_record", "a 1 MB value", inserted, True, table="notes", data={"body": lines(scaled(1e6))})
    yield case("update_record", "by key", changed, table="orders", updates={"status": FRESH}, where={"id": 5})
    unindexed = {"reference": "R-6"}
    yield case("update_record", "a million rows, no index", changed, True, table="orders", updates={"status": FRESH}, where=unindexed)

    yield case("search_web", "5 results", "Result 4", query="rust agents")
    yield case("search_web", "20 results", "Result 19", query="rust agents", num_results=20)
    for name, expected in [("fetch_url", "Section 3"), ("scrape_structured", "Item 3-5")]:
        yield case(name, "a 20 KB page", expected, url=f"{url}/small.html")
        yield case(name, "a 10 MB page", expected, True, url=f"{url}/large.html")
    yield case("scrape_structured", "10 MB, a selector", "/items/3/1", True, url=f"{url}/large.html", css_selector="li > a.more")

    yield case("read_file", "2 KB", '"20"', path="small.txt")
    yield case("read_file", "64 KB of 100 MB", "a long log", True, path="large.txt", offset=scaled(50e6))
    yield case("write_file", "2 KB", "out.txt", path="out.txt", content=lines(2_000))
    yield case("write_file", "10 MB", "out.txt", True, path="out.txt", content=lines(scaled(10e6)))
    yield case("list_directory", "50 files", "file49.py", path="tree/package0/module0")
    yield case("list_directory", "`*.md` in 100,000 files", "file9800.md", True, path="tree", pattern="*.md", recursive=True)

    yield case("call_rest_api", "a small `GET`", "records", url=f"{url}/small.json")
    body = records(scaled(10_000))
    yield case("call_rest_api", "1 MB each way", "records", True, url=f"{url}/large.json", method="POST", body=body)
    yield case("get_weather", "now", "14.5", city="Lisbon")
    yield case("get_weather", "16 days", "2027-01-16", city="Lisbon", forecast_days=16)
    yield case("get_exchange_rate", "a rate", "1.0842", from_currency="EUR", to_currency="USD")
    yield case("get_exchange_rate", "an 18-digit amount", "1.0842", from_currency="EUR", to_currency="USD", amount=10**18 - 1)

    yield case("calculate", "5 operations", "1640.89", expression="1000 * (1 + 0.05) ** 10 + sqrt(144)")
    terms = [(rng.randrange(1000), rng.randrange(100)) for _ in range(scaled(500))]
    expression = " + ".join(f"{a}.25 * {4 * b}" for a, b in terms)
    yield case("calculate", "1,000 operations", str(sum((4 * a + 1) * b for a, b in terms)), True, expression=expression)
    yield case("convert_units", "symbols", "42.16", value=26.2, from_unit="mi", to_unit="km")
    yield case("convert_units", "long names", "62.137", value=100, from_unit="kilometers per hour", to_unit="miles per hour")
    for label, count in [("20 numbers", 20), ("a million numbers", scaled(1e6))]:
        yield case("run_statistics", label, f'"count":{count}', count > 20, data=[round(rng.gauss(100, 15), 6) for _ in range(count)])

    people = [f"person{n}@example.com" for n in range(100)]
    yield case("send_email", "200 bytes", people[0], to=people[:1], subject="Report", body=lines(200))
    yield case("send_email", "1 MB to 100 people", people[0], True, to=people[: scaled(100)], subject="Report", body=lines(scaled(1e6)))
    yield case("send_slack_message", "one line", "004200", channel="#alerts", text="The build is green.")
    yield case("send_slack_message", "11 KB", "004200", True, channel="#alerts", text=lines(scaled(11_000)))
    start, end = "2027-06-10T09:00:00+00:00", "2027-06-10T10:00:00+00:00"
    yield case("create_calendar_event", "a title", ".ics", title="Review", start_time=start, end_time=end)
    yield case("create_calendar_event", "90 KB, 100 people", ".ics", True, title="Review", start_time=start, end_time=end,
               description=lines(scaled(90_000)), attendees=people[: scaled(100)])

    last = scaled(1e6)
    yield case("run_python", "one `print`", "42", code="print(6 * 7)")
    yield case("run_python", "a million lines of output", str(last), True, code=f"for n in range({last}): print(n + 1)")
    yield case("execute_bash", "one `echo`", "42", command="echo 42")
    yield case("execute_bash", "a million lines of output", str(last), True, command=f"seq {last}")

    bars = {"labels": ["Q1", "Q2", "Q3", "Q4"], "datasets": [{"label": "North", "values": [12, -4, 18, 23]}]}
    yield case("render_chart", "4 bars", "chart", chart_type="bar", title="Profit", data=bars)
    xs = range(scaled(10_000))
    points = {"labels": list(xs), "datasets": [{"label": "Load", "values": [math.sin(x / 300) + rng.gauss(0, 0.2) for x in xs]}]}
    for kind in ("line", "scatter"):
        yield case("render_chart", f"{kind}, 10,000 points", "chart", True, chart_type=kind, title="Load", data=points)


def library_cases() -> Iterator[Case]:
    yield case("save", "Save a conversation of 200 turns", "402 done", count=200)
    yield case("load", "Load it", "402 done", count=200)
    yield case("extract", "`extract`, 3 records", "3 done", count=3)
    yield case("extract", "`extract`, 1,000 records", "1000 done", count=1000)
    yield case("build", "Build and encode a set of 1,000 tools", "1000 done", count=1000)


CONVERSATION = case("converse", "What is saved and loaded", "402 done", count=200)
