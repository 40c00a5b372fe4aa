"""The explanation sheet: every stage's work on one picture, drawn from its events."""

from foveate.pipeline.events import Fixated
from foveate.realtime.drawing.attention import ACCEPTED, REFUSED
from foveate.realtime.drawing.paint import Image
from foveate.realtime.explain.attention import draw_attention, draw_filters
from foveate.realtime.explain.explanation import Explanation
from foveate.realtime.explain.graphs import draw_graphs
from foveate.realtime.explain.page import INK, Page, Photograph
from foveate.realtime.explain.structure import draw_structure


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


def draw_sheet(explanation: Explanation) -> Image:
    page, photograph = Page(), Photograph(explanation.image)
    method = "the method as published" if explanation.published else "the fitted model"
    page.text(f"{explanation.name}, seen by {method}", 36, INK)
    if refusal := explanation.refusal():
        page.text(str(refusal), 22, REFUSED)
        page.text(refusal.advice, 19, INK)
    else:
        fixations = _counted(len(explanation.all(Fixated)), "fixation")
        page.text(f"{_counted(len(explanation.faces), 'face')} in {fixations}.", 22, ACCEPTED)
    draw_filters(page, explanation)
    for draw in (draw_attention, draw_graphs, draw_structure):
        draw(page, explanation, photograph)
    return page.finished()
