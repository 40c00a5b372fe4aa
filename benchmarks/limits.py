"""Figures beside their limits, as the tables of docs/acceptance.md."""

from collections.abc import Iterable
from typing import NamedTuple

from benchmarks.tables import publish, table


class Row(NamedTuple):
    measure: str
    figure: str
    limit: str = ""
    met: bool = True


def publish_rows(name: str, rows: Iterable[Row], write: bool) -> bool:
    """As `tables.publish`. Returns whether every limit was met."""
    rows = list(rows)
    cells = [(row.measure, row.figure, row.limit + ", **missed**" * (not row.met)) for row in rows]
    publish("docs/acceptance.md", name, table(["measure", "figure", "limit"], cells), write)
    return all(row.met for row in rows)


def whether_reached(reached: bool) -> str:
    return "reached" if reached else "**not reached**"
