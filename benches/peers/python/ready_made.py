"""The 21 tools as a Python user would write them, with no sandbox, address guard or argument checks.

Libraries are imported on first use, so that they do not slow the MCP server's start.
"""

import fnmatch
import io
import json
import math
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import uuid
from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any

INPUTS, HTTP_PORT, SMTP_PORT = sys.argv[1:4]
ROOT, URL = os.path.join(INPUTS, "root"), f"http://127.0.0.1:{HTTP_PORT}"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
TOOLS: dict[str, Callable[..., str]] = {}
Json = dict[str, Any]


def tool(function: Callable[..., str]) -> Callable[..., str]:
    TOOLS[function.__name__] = function
    return function


@cache
def database() -> sqlite3.Connection:
    return sqlite3.connect(os.path.join(INPUTS, "shop.db"))


@cache
def session() -> Any:
    import requests

    shared = requests.Session()
    shared.trust_env = False
    return shared


@cache
def units() -> Any:
    import pint

    return pint.UnitRegistry()


def soup(url: str) -> Any:
    from bs4 import BeautifulSoup

    return BeautifulSoup(session().get(url).text, "lxml")


@tool
def query_database(sql: str, params: list[Any] | None = None) -> str:
    cursor = database().execute(sql, params or [])
    return json.dumps({"columns": [column[0] for column in cursor.description], "rows": cursor.fetchmany(200)})


@tool
def insert_record(table: str, data: Json) -> str:
    with database() as connection:
        sql = f"INSERT INTO {table} ({', '.join(data)}) VALUES ({', '.join('?' * len(data))})"
        return json.dumps({"rows_inserted": connection.execute(sql, list(data.values())).rowcount}, separators=(",", ":"))


@tool
def update_record(table: str, updates: Json, where: Json) -> str:
    with database() as connection:
        sql = f"UPDATE {table} SET {', '.join(f'{k} = ?' for k in updates)} WHERE {' AND '.join(f'{k} = ?' for k in where)}"
        changed = connection.execute(sql, [*updates.values(), *where.values()]).rowcount
        return json.dumps({"rows_changed": changed}, separators=(",", ":"))


@tool
def search_web(query: str, num_results: int = 5) -> str:
    hits = session().get(f"{URL}/search", params={"q": query, "format": "json"}).json()["results"]
    return "\n\n".join(f"{hit['title']}\n{hit['url']}\n{hit['content']}" for hit in hits[:num_results])


@tool
def fetch_url(url: str) -> str:
    page = soup(url)
    for element in page(["script", "style", "nav"]):
        element.decompose()
    return str(page.get_text("\n", strip=True)[:40_000])


@tool
def scrape_structured(url: str, css_selector: str | None = None) -> str:
    page = soup(url)
    if css_selector:
        found = page.select(css_selector)
        return json.dumps({"total": len(found), "matches": [{"text": e.get_text(), **e.attrs} for e in found[:400]]})
    tables = [[[cell.get_text() for cell in row(["td", "th"])] for row in table("tr")] for table in page("table", limit=60)]
    lists = [[item.get_text() for item in items("li")] for items in page(["ul", "ol"], limit=60)]
    return json.dumps({"tables": tables, "lists": lists, "prices": re.findall(r"\$[\d,.]+", page.get_text())[:60]})


@tool
def read_file(path: str, offset: int = 0) -> str:
    with open(os.path.join(ROOT, path), "rb") as file:
        file.seek(offset)
        return file.read(64_000).decode(errors="replace")


@tool
def write_file(path: str, content: str) -> str:
    with open(os.path.join(ROOT, path), "w", encoding="utf-8") as file:
        return f"Wrote {file.write(content)} characters to {path}"


@tool
def list_directory(path: str, pattern: str = "*", recursive: bool = False) -> str:
    found = []
    for folder, _, names in os.walk(os.path.join(ROOT, path)):
        found += [os.path.join(folder, name) for name in fnmatch.filter(names, pattern)]
        if not recursive:
            break
    return "\n".join(f"{name[len(ROOT) + 1:]}\t{os.path.getsize(name)}" for name in sorted(found)[:1000])


@tool
def call_rest_api(url: str, method: str = "GET", body: Json | None = None) -> str:
    reply = session().request(method, url, json=body)
    return f"HTTP {reply.status_code}\n{reply.text[:50_000]}"


@tool
def get_weather(city: str, forecast_days: int = 0) -> str:
    place = session().get(f"{URL}/v1/search", params={"name": city}).json()["results"][0]
    query = {"latitude": place["latitude"], "longitude": place["longitude"], "forecast_days": forecast_days}
    weather = session().get(f"{URL}/v1/forecast", params=query).json()
    days = list(zip(*weather["daily"].values()))[:forecast_days]
    return json.dumps({"place": place["name"], "now": weather["current"], "days": days})


@tool
def get_exchange_rate(from_currency: str, to_currency: str, amount: float = 1) -> str:
    rate = session().get(f"{URL}/v2/rate/{from_currency}/{to_currency}").json()["rate"]
    return f"{amount} {from_currency} = {amount * rate} {to_currency} at {rate}"


@tool
def calculate(expression: str) -> str:
    return str(round(eval(expression, vars(math)), 2))


@tool
def convert_units(value: float, from_unit: str, to_unit: str) -> str:
    return str(units().Quantity(value, from_unit).to(to_unit))


@tool
def run_statistics(data: list[float]) -> str:
    import numpy

    values = numpy.array(data)
    ranks = dict(zip(["p25", "median", "p75", "p95"], numpy.percentile(values, [25, 50, 75, 95])))
    figures = {"count": len(values), "mean": values.mean(), "std": values.std(ddof=1), "min": values.min(), "max": values.max()}
    return json.dumps(figures | ranks, separators=(",", ":"))


@tool
def send_email(to: list[str], subject: str, body: str) -> str:
    import smtplib
    from email.message import EmailMessage

    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "agent@example.com", ", ".join(to), subject
    message.set_content(body)
    with smtplib.SMTP("127.0.0.1", int(SMTP_PORT), "localhost") as server:
        server.send_message(message)
    return f"Sent to {', '.join(to)}"


@tool
def send_slack_message(channel: str, text: str) -> str:
    message, headers = {"channel": channel, "markdown_text": text}, {"Authorization": "Bearer xoxb-test"}
    return f"Posted as {session().post(f'{URL}/chat.postMessage', json=message, headers=headers).json()['ts']}"


@tool
def create_calendar_event(title: str, start_time: str, end_time: str, description: str = "", attendees: list[str] | None = None) -> str:
    import icalendar

    calendar, event, name = icalendar.Calendar(), icalendar.Event(), uuid.uuid4()
    start, end = datetime.fromisoformat(start_time), datetime.fromisoformat(end_time)
    for key, value in {"uid": str(name), "summary": title, "dtstart": start, "dtend": end, "description": description}.items():
        event.add(key, value)
    for attendee in attendees or []:
        event.add("attendee", f"mailto:{attendee}")
    calendar.add_component(event)
    with open(os.path.join(INPUTS, "events", f"{name}.ics"), "wb") as file:
        file.write(calendar.to_ical())
    return f"Saved {name}.ics"


def run(program: str, code: str) -> str:
    command = [shutil.which(program, path=SYSTEM_PATH) or program, "-c", code]
    done = subprocess.run(command, cwd=ROOT, env={"PATH": SYSTEM_PATH}, capture_output=True, text=True, timeout=30, check=True)
    return done.stdout[-30_000:] + done.stderr[-30_000:]


@tool
def run_python(code: str) -> str:
    return run("python3", code)


@tool
def execute_bash(command: str) -> str:
    return run("bash", command)


@tool
def render_chart(chart_type: str, data: Json, title: str) -> str:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 6), dpi=100)
    axes = figure.subplots()
    for dataset in data["datasets"]:
        getattr(axes, "plot" if chart_type == "line" else chart_type)(data["labels"], dataset["values"], label=dataset["label"])
    axes.set_title(title)
    axes.legend(loc="upper right")
    figure.savefig(io.BytesIO(), format="png")
    return f"A {chart_type} chart"
