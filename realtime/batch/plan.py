"""Where each result goes, and which are there already. Nothing is written until this is settled."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from foveate.config.errors import FoveateError, UsageError
from foveate.realtime.batch.inputs import Input
from foveate.realtime.batch.job import Target
from foveate.realtime.batch.names import (
    SUMMARY,
    WRITTEN_PICTURES,
    Kind,
    partial_of,
    record_of,
    result_name,
)
from foveate.realtime.batch.record import Outcome, Provenance, Record, read_record
from foveate.realtime.outputs.claims import refuse_existing
from foveate.realtime.outputs.h264 import CONTAINERS, container_format
from foveate.realtime.outputs.lines import STANDARD_OUTPUT
from foveate.realtime.sources.files import MEDIA_SUFFIXES

LINE_KINDS: tuple[Kind, ...] = ("jsonl", "csv")


@dataclass
class Plan:
    """
    Attributes:
        missing: for each input, its own results that are still to be made.
        earlier: for each input, the outcome of an earlier run, if it left a result.
        combined: the files that take the lines of all inputs.
    """

    missing: list[list[Target]]
    earlier: list[Outcome | None]
    combined: list[Target] = field(default_factory=list)
    summary: Path | None = None


def make_plan(
    inputs: list[Input],
    named: dict[Kind, Path],
    out: Path | None,
    provenance: Provenance,
    *,
    several: bool,
    summarised: bool,
    overwrite: bool,
) -> Plan:
    """`named` holds the paths given for each kind; with `several`, each input gets its own."""
    plan = Plan([[] for _ in inputs], [None] * len(inputs))
    folders: dict[Kind, Path] = dict.fromkeys(LINE_KINDS, _folder(out, "--out")) if out else {}
    singles = []
    for kind, path in named.items():
        if kind not in LINE_KINDS and (several or _names_folder(path)):
            folders[kind] = _folder(path, f"--{kind}")
        else:
            singles.append(target := _single(kind, path, inputs[0]))
            (plan.combined if kind in LINE_KINDS else plan.missing[0]).append(target)
    mirrored = [list(_mirrored(each, folders)) for each in inputs]
    plan.summary = folders["csv"] / SUMMARY if out and summarised else None
    everything = singles + [target for targets in mirrored for target in targets]
    _check_clashes(inputs, everything + ([Target("csv", plan.summary)] if plan.summary else []))

    for target in singles:
        # As in `--csv *.mp4`, where the first recording would be taken for the result.
        if target.kind in LINE_KINDS and target.path.suffix.lower() in MEDIA_SUFFIXES:
            raise UsageError(f"--{target.kind} writes text, but {target.path} names a recording")
        if target.role == "result" and not overwrite:
            refuse_existing(target.path)
    for number, targets in enumerate(mirrored):
        for target in targets:
            if overwrite or not os.path.exists(target.path):  # noqa: PTH110  It never raises.
                plan.missing[number].append(target)
            else:
                plan.earlier[number] = _earlier(target.path, inputs[number], provenance)
    if plan.summary and not overwrite and plan.summary.exists():
        _check_summary(plan.summary, inputs, provenance)
    return plan


def _names_folder(path: Path) -> bool:
    return str(path) != STANDARD_OUTPUT and (path.is_dir() or not path.suffix)


def _folder(path: Path, option: str) -> Path:
    like_file = option != "--out" and path.suffix.lower() in (*CONTAINERS, *WRITTEN_PICTURES)
    if not path.is_dir() and (str(path) == STANDARD_OUTPUT or like_file or path.exists()):
        why = "" if option == "--out" else ", since each input gets a file of its own"
        raise UsageError(f"{option} must name a folder{why}; {path} is not one")
    return path.absolute()


def _single(kind: Kind, path: Path, first: Input) -> Target:
    if path.is_dir():
        raise UsageError(f"--{kind} names a file, but {path} is a folder; --out takes a folder")
    names_picture = path.suffix.lower() in WRITTEN_PICTURES
    if kind == "plot" and first.is_picture:
        raise UsageError(f"--plot draws a video's timeline, but {first.name} is a picture")
    if kind == "plot" and not names_picture:
        raise UsageError(f"--plot writes a picture: end its name in .png, unlike {path}")
    if kind == "video" and not (first.is_picture and names_picture):
        container_format(path)
    if str(path) == STANDARD_OUTPUT or (path.exists() and not path.is_file()):
        return Target(kind, path, "stream")  # A pipe or a device must not be renamed.
    return Target(kind, path.resolve())


def _mirrored(each: Input, folders: dict[Kind, Path]) -> Iterator[Target]:
    for kind, folder in folders.items():
        if not (kind == "plot" and each.is_picture):
            yield Target(kind, folder / result_name(each.place, kind, each.is_picture))


def _identity(path: Path) -> object:
    """The same for two names of one file: links, and letter case where the disk ignores it."""
    try:
        status = path.stat()
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def _check_clashes(inputs: list[Input], targets: list[Target]) -> None:
    read = {_identity(path) for each in inputs for path in each.files}
    written: set[Path] = set()
    for target in targets:
        paths = [target.path]
        if target.role == "result":
            paths += [partial_of(target.path), record_of(target.path)]
        for path in paths:
            if _identity(path) in read:
                raise UsageError(f"{path} is an input, and an input is never overwritten")
            if path in written:
                raise UsageError(f"two outputs would go to {path}")
            written.add(path)


def _refusal(result: Path, why: str) -> FoveateError:
    return FoveateError(f"{result} {why}; name another folder, or make all anew with --overwrite")


def _matching_record(result: Path, provenance: Provenance) -> Record:
    if (record := read_record(result)) is None or not record.inputs:
        raise _refusal(result, "exists, with no record of what made it")
    if difference := provenance.difference(record.provenance):
        raise _refusal(result, f"was made with {difference}")
    return record


def _earlier(result: Path, each: Input, provenance: Provenance) -> Outcome:
    outcome = _matching_record(result, provenance).inputs[0]
    same = outcome.fingerprint and (
        not os.path.exists(each.path) or outcome.fingerprint.matches(each.files)  # noqa: PTH110
    )
    if not same or outcome.summary.source != each.name:
        raise _refusal(result, f"was made from another input than {each.path}")
    return outcome


def _check_summary(summary: Path, inputs: list[Input], provenance: Provenance) -> None:
    """Files may come and go in a study, but a summary that shares none is another study's."""
    record = read_record(summary)
    if record and not any(outcome.fingerprint for outcome in record.inputs):
        return
    before = {outcome.summary.source for outcome in _matching_record(summary, provenance).inputs}
    if before.isdisjoint(each.name for each in inputs):
        raise _refusal(summary, "was made from other inputs")
