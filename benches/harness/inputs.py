"""Seeded inputs for the tools: a database, a tree of files, and what the loopback services answer."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

WORDS = "the of and a to in is that for with order price café customer shipping report naïve quarterly growth R&D 東京".split()


def prose(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words))


def lines(size: int) -> str:
    """About `size` bytes of text."""
    rng = random.Random(size)
    return "".join(f'{prose(rng, 11)} "{n}"\n' for n in range(size // 72 + 1))


def page(size: int) -> str:
    rng = random.Random(size)

    def text(words: int) -> str:
        return prose(rng, words).replace("&", "&amp;")

    def section(n: int) -> str:
        rows = "".join(f"<tr><td>Item {n}-{i}</td><td>{text(3)}</td><td>${rng.uniform(1, 900):.2f}</td></tr>\n" for i in range(6))
        items = "".join(f'<li><a class="more" href="/items/{n}/{i}?from=list">{text(4)}</a></li>\n' for i in range(4))
        return f"""<section class="card wide" id="s{n}"><h2>Section {n}</h2>
<p>{text(60)} <b>{text(3)}</b> <a href="../notes/{n}.html">{text(3)}</a> {text(40)}</p>
<div class="body"><p>{text(50)} <code>let x = {n};</code></p><img src="/images/{n}.png" alt="{text(3)}"></div>
<ul>{items}</ul><table><tr><th>Name</th><th>Note</th><th>Price</th></tr>{rows}</table>
<script>track({{"section": {n}}});</script></section>\n"""

    head = '<!doctype html><html><head><title>Catalogue</title><style>p { margin: 0 }</style></head><body><nav><a href="/">Home</a></nav>'
    parts, used = [head, "<main>"], 0
    while used < size:
        parts.append(section(len(parts)))
        used += len(parts[-1].encode())
    return "".join(parts) + "</main></body></html>"


def records(count: int) -> dict[str, object]:
    rng = random.Random(count)
    return {"records": [{"id": n, "note": prose(rng, 10), "total": round(rng.uniform(1, 900), 2)} for n in range(count)]}


def database(path: Path, rows: int) -> None:
    rng = random.Random(rows)
    statuses = ["pending", "shipped", "delivered", "cancelled"]
    orders = ((n, f"R-{n}", f"region {rng.randrange(50)}", rng.choice(statuses), round(rng.uniform(1, 900), 2)) for n in range(rows))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, reference TEXT, region TEXT, status TEXT, total REAL)")
        connection.execute("CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT)")
        connection.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?)", orders)


def tree(root: Path, files: int) -> None:
    """Folders of 50 files. One file in 200 is Markdown."""
    for n in range(files):
        folder = root / f"package{n // 2500}" / f"module{n // 50}"
        if n % 50 == 0:
            folder.mkdir(parents=True)
        (folder / f"file{n}.{'py' if n % 200 else 'md'}").touch()


def replies(scale: float) -> dict[str, object]:
    rng = random.Random(0)
    hits = [{"title": f"Result {n}", "url": f"https://example.com/{n}", "content": prose(rng, 40)} for n in range(30)]
    place = {"name": "Lisbon", "latitude": 38.7, "longitude": -9.1, "feature_code": "PPLC", "country": "Portugal"}
    now = {"time": "2027-01-01T12:00", "temperature_2m": 14.5, "weather_code": 2, "wind_speed_10m": 11.2}
    days = {"time": [f"2027-01-{day:02}" for day in range(1, 17)], "weather_code": [61] * 16, "temperature_2m_max": [15.5] * 16}
    return {
        "search": {"results": hits},
        "v1/search": {"results": [place]},
        "v1/forecast": {"timezone": "Europe/Lisbon", "current": now, "daily": days},
        "v2/rate/EUR/USD": {"date": "2027-01-01", "base": "EUR", "quote": "USD", "rate": 1.0842},
        "chat.postMessage": {"ok": True, "channel": "C1", "ts": "1760000000.004200"},
        "small.json": records(5),
        "large.json": records(int(10_000 * scale)),
    }


def create(work: Path, scale: float) -> Path:
    """Returns the folder. What no tool changes is kept from an earlier run."""
    folder = work / f"inputs-{scale:g}"
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        tree(folder / "root" / "tree", int(100_000 * scale))
        database(folder / "original.db", int(1_000_000 * scale))
        texts = {f"www/{path}": json.dumps(reply) for path, reply in replies(scale).items()}
        texts |= {"www/small.html": page(20_000), "www/large.html": page(int(10e6 * scale))}
        texts |= {"root/small.txt": lines(2_000), "root/large.txt": "an entry in a long log\n" * int(4_400_000 * scale), "complete": ""}
        for path, text in texts.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
    shutil.copy(folder / "original.db", folder / "shop.db")
    shutil.rmtree(folder / "events", ignore_errors=True)
    (folder / "events").mkdir()
    return folder
