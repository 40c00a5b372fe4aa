"""The runner's threads and hand-overs."""

import itertools
import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.rig import until
from foveate.realtime.frames import Frame, Handover, Result
from foveate.realtime.runner.statistics import Durations
from foveate.realtime.runner.threads import Runner, run

IMAGE = np.zeros((2, 2, 3), np.uint8)


class Counting:
    def __init__(self, count=None, then=None, pause=0):
        self.count, self.then, self.pause = count, then, pause
        self.iterated_on = self.closed_on = None

    def __iter__(self):
        self.iterated_on = threading.current_thread()
        for number in itertools.islice(itertools.count(), self.count):
            time.sleep(self.pause)
            yield Frame("counting", number, number / 30, IMAGE)
        if self.then:
            raise self.then

    def close(self):
        self.closed_on = threading.current_thread()


class Numbers(list):
    def write(self, result):
        self.append(result.frame.number)


def nothing(frame):
    return Result(frame, [])


def our_threads():
    return [each for each in threading.enumerate() if each.name.startswith("foveate")]


@given(st.lists(st.integers()), st.integers(1, 5))
def test_a_blocking_handover_passes_on_everything_in_order(items, capacity):
    handover = Handover(capacity)
    threading.Thread(target=lambda: (list(map(handover.put, items)), handover.close())).start()
    assert list(handover) == items


@given(st.lists(st.integers()), st.integers(1, 5))
def test_a_lossy_handover_keeps_the_newest_and_counts_the_rest(items, capacity):
    handover = Handover(capacity, lossy=True)
    assert all(map(handover.put, items))
    assert handover.take_all(0) == items[-capacity:]
    assert handover.dropped == max(len(items) - capacity, 0)


@given(st.lists(st.floats(1e-5, 100), min_size=1), st.sampled_from([50, 99]))
def test_percentiles_are_right_to_a_percent(seconds, percent):
    durations = Durations()
    for each in seconds:
        durations.add(each)
    exact = np.percentile(seconds, percent, method="inverted_cdf") * 1000
    assert durations.percentile(percent) == pytest.approx(exact, rel=0.011)


def test_every_frame_of_a_file_reaches_every_output_in_order():
    source, outputs = Counting(500), [Numbers(), Numbers()]
    run(source, nothing, outputs)
    assert outputs == [list(range(500))] * 2
    assert source.closed_on is source.iterated_on is not None
    assert not our_threads()


def test_the_frames_before_a_sources_failure_are_written_before_it_is_raised():
    written = Numbers()
    with pytest.raises(OSError, match="cut off"):
        run(Counting(50, then=OSError("cut off")), nothing, [written])
    assert written == list(range(50))


@pytest.mark.parametrize("where", ["analysis", "output"])
def test_a_failure_on_any_thread_ends_an_endless_run_with_its_message(where):
    def fail(item):
        raise RuntimeError(where)

    output = Numbers()
    if where == "output":
        output.write = fail
    with pytest.raises(RuntimeError, match=where):
        run(Counting(), fail if where == "analysis" else nothing, [output])
    assert not our_threads()


def test_live_a_stuck_output_drops_frames_before_analysis_and_loses_no_result():
    analysed, written, freed = [], Numbers(), threading.Event()

    class Stuck:
        def write(self, result):
            freed.wait()

    def analyse(frame):
        analysed.append(frame.number)
        return nothing(frame)

    with Runner(Counting(pause=0.001), analyse, [Stuck(), written], live=True) as runner:
        counted = runner.statistics
        until(lambda: counted.dropped > 100)
        assert len(analysed) < 20
        freed.set()
        until(lambda: len(analysed) > 40)
        runner.stop()
        assert runner.wait(30)
    assert written == analysed
    assert max(np.diff(analysed)) > 50, "after the stall, analysis goes on with the newest frame"
    assert 0 <= counted.captured - counted.analysed - counted.dropped <= 2


def test_live_a_window_that_takes_nothing_holds_nothing_up():
    with Runner(Counting(pause=0.001), nothing, live=True) as runner:
        until(lambda: runner.statistics.analysed > 100)
        assert runner.newest.take_all(0)[-1].frame.number >= 99
