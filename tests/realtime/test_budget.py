"""The frame budget, against a model of what the tracker's work costs."""

import time
from types import SimpleNamespace

import numpy as np
import pytest

from foveate.pipeline.budget import FULL
from foveate.realtime.frames import Frame
from foveate.realtime.runner.analysis import TimedAnalysis
from foveate.realtime.runner.budget import LEAST_SEARCH, FrameBudget


def cost(work, faces):
    each = 0.14 + 0.04 * work.annealing + 0.12 * work.fine
    return 0.25 * work.search + each * min(work.faces or faces, faces)


def play(budget, frames, faces, slowdown=1.0):
    random, times, allowances = np.random.default_rng(0), [], []
    for _ in range(frames):
        allowances.append(budget.work)
        times.append(cost(budget.work, faces) * slowdown * random.uniform(0.93, 1.07))
        budget.note(times[-1] / 1000, faces)
    return np.array(times), allowances


def test_by_default_it_is_a_third_of_the_frame_interval_whatever_the_gaps():
    budget = FrameBudget(None)
    for interval in [1 / 60] * 200 + [5.0] + [1 / 60] * 20:
        budget.note_interval(interval)
    assert budget.seconds == pytest.approx(1 / 180, rel=0.05)


def test_with_room_nothing_is_given_up_even_for_one_slow_frame():
    budget = FrameBudget(5)
    budget.note(0.1, 1)
    assert set(play(budget, 200, faces=2)[1]) == {FULL}


def test_work_is_given_up_in_order():
    budget, allowances = FrameBudget(1), []
    for _ in range(20):
        allowances.append(budget.work)
        budget.note(1.2 / 1000, faces=8)
    signs = [(a.search < 1, a.annealing < 1, not a.fine, a.faces is not None) for a in allowances]
    assert [sum(each) for each in dict.fromkeys(signs)] == [0, 1, 2, 3, 4]
    assert all(list(each) == sorted(each, reverse=True) for each in signs)


@pytest.mark.parametrize("share", [0.2, 0.35, 0.5, 0.7, 0.9])
def test_a_tight_budget_is_kept_and_used(share):
    limit = cost(FULL, 8) * share
    times, _ = play(FrameBudget(limit), 3000, faces=8)
    assert np.percentile(times, 99) <= 1.25 * limit
    assert np.median(times) >= 0.5 * limit


def test_a_budget_far_too_small_is_met_within_a_few_frames():
    limit = cost(FULL, 8) / 2
    assert play(FrameBudget(limit), 100, faces=8)[0][3:].max() <= 1.25 * limit


def test_while_faces_take_turns_the_searchs_costly_steps_become_rare_but_go_on():
    budget, credit, steps = FrameBudget(1.0), 0.0, 0
    for _ in range(3000):
        credit += budget.work.search
        step, credit = divmod(credit, 1)
        steps += step
        budget.note((cost(budget.work, 8) + step) / 1000, faces=8)
    assert 10 < steps < 30


def test_an_impossible_budget_still_follows_a_face_and_looks_for_newcomers():
    _, allowances = play(FrameBudget(0.01), 200, faces=3)
    assert allowances[-1].faces == 1
    assert allowances[-1].search == LEAST_SEARCH


@pytest.mark.parametrize(("faces", "slowdown"), [(8, 1), (1, 10)])
def test_work_is_taken_up_again_when_there_is_room(faces, slowdown):
    budget = FrameBudget(1.0)
    assert not play(budget, 500, faces, slowdown)[1][-1].fine
    assert play(budget, 300, faces=1)[1][-1] == FULL


def test_unless_a_budget_is_set_no_face_is_passed_over():
    _, allowances = play(FrameBudget(None), 300, faces=8, slowdown=50)
    assert not allowances[-1].fine
    assert {each.faces for each in allowances} == {None}


def test_time_in_which_the_analysis_did_not_run_costs_it_nothing():
    tracker = SimpleNamespace(update=lambda *_: time.sleep(0.02) or [], full=False)
    analysis = TimedAnalysis(tracker, FrameBudget(5))
    for number in range(10):
        analysis(Frame("", number, number / 30, None))
    assert analysis.budget.work == FULL
