"""The sheet's graphs: each before and after annealing, with its cost curve and verdict."""

import numpy as np

from foveate.pipeline.events import GraphMatched
from foveate.realtime.drawing.attention import ACCEPTED, REFUSED, draw_graph
from foveate.realtime.drawing.paint import WHITE, Colour, Image, dots, stroke
from foveate.realtime.drawing.text import write
from foveate.realtime.explain.explanation import Explanation
from foveate.realtime.explain.page import (
    COLUMN,
    INK,
    MUTED,
    OUTCOMES,
    RULE,
    Page,
    Panel,
    Photograph,
    blank,
    paste,
)

MOST_GRAPHS = 30
VERDICTS = {
    "face": "a face",
    "eye": "an eye",
    "nose": "not an eye: the nose",
    "mouth": "not an eye: the mouth",
    "structure": "passed, but no face",
}
PAD, HEAD, WIDE, HIGH = 10, 38, 166, 140
CURVE = COLUMN - 4 * PAD - 2 * WIDE


def _verdict(match: GraphMatched, explanation: Explanation) -> tuple[str, Colour]:
    if match.kind == "eye" and not explanation.published:
        return ("eye visible", ACCEPTED) if match.accepted else ("eye hidden", REFUSED)
    outcome = explanation.outcomes()[match.fixation]
    refused = "not an eye" if explanation.published else "not a face"
    return VERDICTS.get(outcome, refused), OUTCOMES[outcome]


def _curve(match: GraphMatched, colour: Colour, highest: float, threshold: float | None) -> Image:
    canvas = blank(CURVE, HIGH)
    floor = HIGH - 2
    stroke(canvas, [(1, 0), (1, floor), (CURVE, floor)], RULE, 1)
    factor = 0.9 * floor / highest
    if threshold is not None:
        dashes = np.full((CURVE // 8, 3, 2), floor - threshold * factor)
        dashes[..., 0] = 8 * np.arange(len(dashes))[:, None] + np.array([2, 6, np.nan])
        stroke(canvas, dashes, MUTED, 1)
    points = np.stack(
        [np.linspace(4, CURVE - 5, len(match.costs)), floor - match.costs * factor], 1
    )
    stroke(canvas, points, colour, 2)
    dots(canvas, points[[0, -1]], colour, 3)
    return canvas


def _card(
    match: GraphMatched, highest: float, explanation: Explanation, photograph: Photograph
) -> Panel:
    canvas, (verdict, colour) = blank(COLUMN, HEAD + HIGH + 30), _verdict(match, explanation)
    write(canvas, f"Fixation {match.fixation}, {match.kind} graph", PAD, 26, 17, INK)
    write(canvas, verdict, COLUMN - PAD, 26, 17, colour, align="right")
    for n, (nodes, ink) in enumerate(((match.path[0], WHITE), (match.path[-1], colour))):
        close_up, view = photograph.around(match.path[[0, -1]], 1.3, WIDE, HIGH)
        draw_graph(close_up, view(nodes), match.edges, ink, 1.1)
        paste(canvas, close_up, PAD + n * (WIDE + PAD), HEAD)
    paste(canvas, _curve(match, colour, highest, explanation.threshold), 3 * PAD + 2 * WIDE, HEAD)
    digits = 2 if highest < 10 else 1
    cost = f"cost {match.costs[0]:.{digits}f} → {match.costs[-1]:.{digits}f}"
    for n, words in enumerate(("rigid start", "annealed", cost)):
        write(canvas, words, PAD + n * (WIDE + PAD), HEAD + HIGH + 21, 15, MUTED)
    return Panel(canvas)


def draw_graphs(page: Page, explanation: Explanation, photograph: Photograph) -> None:
    remark = "An elastic graph is laid down rigidly, then annealed. The lower its cost, the better."
    if explanation.threshold is not None:
        remark += f" Up to {explanation.threshold:.2f} (dashed) it is an eye."
    page.heading("2  Verification", remark)
    matches = explanation.all(GraphMatched)
    outcomes = explanation.outcomes()
    telling = sorted(matches, key=lambda match: list(OUTCOMES).index(outcomes[match.fixation]))
    chosen = sorted(telling[:MOST_GRAPHS], key=lambda match: match.fixation)
    highest = dict.fromkeys(("face", "eye"), explanation.threshold or 1e-6)
    for match in chosen:
        highest[match.kind] = max(highest[match.kind], float(match.costs.max()))
    page.panels([_card(match, highest[match.kind], explanation, photograph) for match in chosen])
    if not matches:
        page.text("No graph was matched.")
    elif len(matches) > len(chosen):
        page.text(f"{len(matches) - len(chosen)} more graphs are not shown.")
