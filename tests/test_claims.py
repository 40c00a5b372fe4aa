"""The tables of docs/claims.md, measured again on some of their pictures."""

import numpy as np
import pytest

from benchmarks.method import TABLES
from benchmarks.tables import ROOT

TEXT = (ROOT / "docs" / "claims.md").read_text(encoding="utf-8")

pytestmark = pytest.mark.usefixtures("shared")


def number(cell):
    try:
        return float(cell)
    except ValueError:
        return np.nan


def in_the_page(name):
    head, _, *lines = TEXT.partition(f"<!-- {name} -->\n")[2].partition("<!-- end")[0].splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in (head, *lines)]


def measured(name, every):
    """Its numbers, and the page's. Its columns and its rows' names must be the page's."""
    now, page = [list(map(str, row)) for row in TABLES[name](every)], in_the_page(name)
    assert now[0] == page[0] and [row[0] for row in now] == [row[0] for row in page]
    return (np.vectorize(number)(rows[1:]) for rows in (now, page))


@pytest.mark.parametrize("name", ["regions", "threshold"])
def test_the_eye_graphs_tell_eyes_from_other_regions_as_the_page_says(name):
    now, page = measured(name, 1)
    np.testing.assert_allclose(now, page, atol=2.5)  # Two eyes of 84.


def test_the_first_fixations_fall_on_the_eyes_or_the_face_of_a_portrait():
    now, _ = measured("fixations", 14)
    paper, default = now[:, 1:3]
    assert paper[0] == default[0] == default[1] == 100 and 20 < paper[1] < 90


def test_slight_changes_are_withstood_and_gross_ones_are_not():
    now, _ = measured("invariance", 21)
    shares = dict(zip((row[0] for row in in_the_page("invariance")[1:]), now[:, 1:6], strict=True))
    for change in ("none", "roll ±5°", "scale +10%", "noise 2 dB"):
        assert shares[change][[0, 2, 3, 4]].min() >= 75
    assert shares["noise -20 dB"][0] == shares["roll ±45°"][1] == shares["scale +100%"][1] == 0


def test_annealing_lowers_the_cost_on_eyes_and_lets_no_other_region_pass():
    now, page = measured("annealing", 14)
    for passed, others, costs in (now[0:3, 2:], now[4:7, 2:]):
        assert passed[-1] >= 80 and others.max() == 0 and costs[-1] < 0.9 * costs[0]
    np.testing.assert_allclose(now[2::4, 2:], page[2::4, 2:], rtol=0.35)


def test_on_webcam_pictures_the_default_places_corners_best_and_edges_better_than_nodes():
    now, page = measured("corners", 4)
    edges, nodes, default = now[3:, 4]
    assert default < edges < nodes
    np.testing.assert_allclose(now[3:, 2:5], page[3:, 2:5], rtol=0.25)


def test_no_part_that_is_switched_off_moves_the_error_far():
    now, page = measured("ablation", 10)
    assert now[:, [1, 3, 8]].min() >= 85
    np.testing.assert_allclose(now[:, [2, 4]], page[:, [2, 4]], rtol=0.25)
    assert now[1, 8] < now[0, 8]  # Without anticipation, a face is found later.
