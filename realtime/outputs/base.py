"""The one interface of everything that takes results."""

from typing import Protocol

from foveate.realtime.frames import Result


class Output(Protocol):
    def write(self, result: Result) -> None: ...

    def close(self) -> None:
        """Finish, so that all that was written is valid."""
