"""Tables with one figure in a cell, and their places in the docs."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

ROOT = Path(__file__).parents[1]


Cells = Sequence[object]


def figure(value: float, decimals: int = 2) -> str:
    return "–" if math.isnan(value) else f"{value:.{decimals}f}"


def percent(truths: ArrayLike) -> str:
    return figure(100 * np.mean(np.asarray(truths)) if np.size(truths) else math.nan, 1)


def table(head: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def publish(page: str, name: str, text: str, write: bool) -> None:
    """Print a table and, if asked, put it between `<!-- name -->` and `<!-- end -->` in a page."""
    print(text, end="\n\n", flush=True)
    if write:
        path = ROOT / page
        place = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        changed, count = place.subn(
            lambda _: text + "\n", path.read_text(encoding="utf-8"), count=1
        )
        if not count:
            raise ValueError(f"{page} has no place for the table {name}")
        path.write_text(changed, encoding="utf-8")
