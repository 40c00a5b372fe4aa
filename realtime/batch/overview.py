"""`summary.csv`: it covers the results of a folder, whichever run made them."""

import os
from pathlib import Path

from foveate.realtime.batch.inputs import natural
from foveate.realtime.batch.names import partial_of, result_name
from foveate.realtime.batch.record import Outcome, read_record
from foveate.realtime.outputs.summary import write_summary


def listed_in(summary: Path) -> list[Outcome]:
    record = read_record(summary)
    return record.inputs if record else []


def place_of(outcome: Outcome) -> str:
    """A record that names no place is of an input whose name is its place."""
    return outcome.place or outcome.summary.source


def with_earlier(summary: Path, outcomes: list[Outcome], *, keep_failed: bool) -> list[Outcome]:
    """These outcomes, and those of the other inputs that the summary lists.

    One whose results were removed is left out. So is one that failed, unless told to keep those:
    a folder that is searched again gives all that is still there.
    """
    done = set(map(place_of, outcomes))

    def stays(outcome: Outcome) -> bool:
        if not outcome.fingerprint:
            return keep_failed
        results = (result_name(Path(place_of(outcome)), kind, False) for kind in ("csv", "jsonl"))
        # A place that is not known, or is spelled out, cannot be looked up.
        unknown = outcome.place is None or "\\x" in outcome.place
        return unknown or any(os.path.exists(summary.parent / each) for each in results)  # noqa: PTH110

    others = [each for each in listed_in(summary) if place_of(each) not in done and stays(each)]
    if not others:
        return outcomes
    return sorted(outcomes + others, key=lambda each: [*map(natural, place_of(each).split("/"))])


def write_partial(summary: Path, outcomes: list[Outcome]) -> None:
    write_summary(partial_of(summary), (each.summary for each in outcomes))
