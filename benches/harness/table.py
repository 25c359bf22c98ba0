"""Markdown tables, printed a row at a time."""

from .setup import REPOSITORY

PAGE = REPOSITORY / "docs" / "performance.md"


def figure(value: float) -> str:
    """Three significant digits, or all of those before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}" if value >= 0.01 else f"{value:.4f}"


def line(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


class Table:
    """The first `keys` cells name a row. With `write`, it replaces the page's row of that name."""

    def __init__(self, header: list[str], keys: int, write: bool) -> None:
        self.header, self.keys, self.write = line(header), keys, write
        print(f"\n{self.header}\n|{'---|' * keys}{'--:|' * (len(header) - keys)}", flush=True)

    def add(self, *cells: str) -> None:
        row = line(list(cells))
        print(row, flush=True)
        if not self.write:
            return
        lines = PAGE.read_text().split("\n")
        name = line(list(cells[: self.keys]))
        at = lines.index(self.header) + 2
        while lines[at] and not lines[at].startswith(name):
            at += 1
        lines[at : at + bool(lines[at])] = [row]
        PAGE.write_text("\n".join(lines))
