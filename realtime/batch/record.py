"""The record beside each result, which says what made it; and giving a result its final name."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from foveate.config import Settings
from foveate.config.provenance import result_settings
from foveate.metadata import version
from foveate.pipeline.models import model_digest
from foveate.realtime.batch.names import partial_of, record_of
from foveate.realtime.outputs.fields import ALL, FORMAT_VERSION, Selection
from foveate.realtime.outputs.lines import unwritable
from foveate.realtime.outputs.summary import Summary

_WORTH_SYNCING = 1_000_000
"""Bytes. Waiting for the disk after each small result would take longer than making it."""


class Provenance(Struct, frozen=True):
    """All that decides a result, apart from its input."""

    version: str
    format: int
    model: str
    settings: dict[str, Any]
    fields: list[str] | None
    start: float
    end: float | None
    sequence: float | None = None

    def difference(self, other: "Provenance") -> str | None:
        """How `other` differs, in words."""
        ours, theirs = (
            msgspec.structs.asdict(each) | {"settings": None} | each.settings
            for each in (self, other)
        )
        for key in ours | theirs:
            if ours.get(key) != theirs.get(key):
                if key == "fields":
                    return "other --fields"
                what = {"model": "another model", "version": "another version"}.get(key)
                return (
                    f"{what or 'other settings'} ({key} was {theirs.get(key)}, is {ours.get(key)})"
                )
        return None


def make_provenance(
    settings: Settings,
    selection: Selection,
    start: float,
    end: float | None,
    sequence: float | None,
) -> Provenance:
    flat = result_settings(settings)
    fields = None if selection.names == ALL.names else selection.names
    return Provenance(version(), FORMAT_VERSION, model_digest(), flat, fields, start, end, sequence)


class Fingerprint(Struct, frozen=True):
    size: int
    modified_ns: int
    sha256: str

    @classmethod
    def of(cls, files: Sequence[Path]) -> "Fingerprint":
        """Of a file; or of several, with their sizes summed and the digest of their digests."""
        digests = [_digest(path) for path in files]
        digest = digests[0] if len(files) == 1 else hashlib.sha256(b"".join(digests)).digest()
        return cls(*stamp(files), digest.hex())

    def matches(self, files: Sequence[Path]) -> bool:
        """A file that was not touched is not read again; a copy of it still matches."""
        size, modified_ns = stamp(files)
        if size != self.size:
            return False
        return modified_ns == self.modified_ns or Fingerprint.of(files).sha256 == self.sha256


def _digest(path: Path) -> bytes:
    """Empty for what cannot be read, such as one frame of many."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return b""


def stamp(files: Sequence[Path]) -> tuple[int, int]:
    """The bytes of those that are there, and the time of their last change."""
    statuses = [path.stat() for path in filter(os.path.exists, files)]
    changes = (status.st_mtime_ns for status in statuses)
    return sum(status.st_size for status in statuses), max(changes, default=0)


class Outcome(Struct):
    """What became of one input. One that failed has no fingerprint.

    `place` is the input's path in a folder of results, where a summary needs it.
    """

    summary: Summary
    fingerprint: Fingerprint | None = None
    place: str | None = None


class Record(Provenance, frozen=True):
    inputs: list[Outcome] = []

    @property
    def provenance(self) -> Provenance:
        return Provenance(*msgspec.structs.astuple(self)[:-1])


def read_record(result: Path) -> Record | None:
    try:
        return msgspec.json.decode(record_of(result).read_bytes(), type=Record)
    except (OSError, msgspec.DecodeError):
        return None


def publish(result: Path, provenance: Provenance, inputs: list[Outcome]) -> None:
    """Give a whole result its final name.

    In this order, a kill at any point leaves no result without its record, or with another's.
    """
    record = Record(**msgspec.structs.asdict(provenance), inputs=inputs)
    partial = partial_of(result)
    try:
        if partial.stat().st_size > _WORTH_SYNCING:
            with partial.open("ab") as file:
                os.fsync(file.fileno())
        result.unlink(missing_ok=True)
        record_of(result).write_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n")
        partial.replace(result)
    except OSError as error:
        raise unwritable(result, error) from None
