"""One JSON Lines or CSV file that takes the lines of all inputs, in their order."""

import contextlib
import os
import uuid
from pathlib import Path

from foveate.realtime.batch.job import Target
from foveate.realtime.batch.names import partial_of
from foveate.realtime.batch.record import Outcome, Provenance, publish
from foveate.realtime.outputs.fields import Selection
from foveate.realtime.outputs.lines import LineFile, make_folder
from foveate.realtime.outputs.table import OUTPUTS, OutputOptions

_COPIED_AT_ONCE = 1 << 20


class Combined:
    """A job in this process adds its lines itself. Others write pieces, which are taken in turn."""

    def __init__(self, target: Target, selection: Selection, scratch: Path) -> None:
        """The pieces of a stream, which has no folder of its own, go below `scratch`."""
        self.kind = target.kind
        self._target = target
        if target.role == "result":
            self.path = partial_of(target.path)
            self._pieces = target.path.with_name(f"{target.path.name}.partial.d")
        else:
            self.path = target.path
            self._pieces = scratch / f"foveate-{uuid.uuid4().hex}.partial.d"
        make_folder(self.path.parent)
        # It stays open throughout, or the reader of a named pipe would see an end after each job.
        self._header = OUTPUTS[self.kind].open(self.path, OutputOptions(selection))

    @property
    def direct(self) -> Target:
        return Target(self.kind, self.path, "stream")

    def piece(self, number: int) -> Target:
        return Target(self.kind, self._pieces / f"{number}.{self.kind}", "piece")

    def take(self, path: Path) -> None:
        """Add the lines of a piece or of an input's own result, without its header."""
        if not os.path.exists(path):  # noqa: PTH110  It never raises.
            return
        with path.open("rb") as piece, contextlib.closing(LineFile(self.path, append=True)) as file:
            if self.kind == "csv":
                piece.readline()
            while lines := piece.readlines(_COPIED_AT_ONCE):
                file.write(b"".join(line for line in lines if line.endswith(b"\n")))
        if path.parent == self._pieces:
            path.unlink()

    def discard_pieces(self) -> None:
        """Those of an interrupted run must not be taken for this one's."""
        for piece in self._pieces.glob(f"[0-9]*.{self.kind}"):
            piece.unlink()
        with contextlib.suppress(OSError):
            self._pieces.rmdir()

    def close(self) -> None:
        self._header.close()
        if self._target.role == "stream":
            self.discard_pieces()

    def finish(self, provenance: Provenance, outcomes: list[Outcome]) -> None:
        self.discard_pieces()
        if self._target.role != "result":
            return
        if any(outcome.fingerprint for outcome in outcomes):
            publish(self._target.path, provenance, outcomes)
        elif not any(outcome.summary.frames for outcome in outcomes):
            self.path.unlink()
