"""What surrounds every command: messages, and errors turned into one line and an exit status."""

import atexit
import os
import sys
import threading
from pathlib import PurePath
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from foveate.config.errors import FoveateError, UsageError
from foveate.realtime.outputs.lines import is_closed_pipe
from foveate.realtime.sources.address import is_url, may_hold_secrets, public
from foveate.realtime.system import missing_library

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130
ABANDONED = ("foveate-compiler", "foveate-reader")  # Threads that no command waits for.


def say(message: str) -> None:
    """Tell the user something, on standard error: standard output carries data alone."""
    print(message, file=sys.stderr, flush=True)


def _without_secrets(message: str) -> str:
    """A URL that was given where none belongs is quoted by whatever refuses it."""
    for argument in sys.argv[1:]:
        value = argument.partition("=")[2] if argument.startswith("-") else argument
        if is_url(value) or (
            may_hold_secrets(value) and "@" in value and not os.path.lexists(value)
        ):
            # A path has lost the second slash, and a quotation has gained backslashes.
            for spelling in (value, repr(value)[1:-1], str(PurePath(value))):
                message = message.replace(spelling, public(value))
    return message


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if isinstance(message := getattr(error, "message", None), str):  # Typer's own.
                vars(error)["message"] = _without_secrets(message)
            raise


def run(app: typer.Typer) -> NoReturn:
    try:
        _run(app)
    except SystemExit as stop:
        busy = [each for each in threading.enumerate() if each.name in ABANDONED]
        if busy and isinstance(stop.code, int):
            atexit.register(_leave_behind, busy, stop.code)
        raise


def _leave_behind(threads: list[threading.Thread], status: int) -> None:
    """Shutting Python down under the compiler, or under a read that hangs, can crash it."""
    if any(thread.is_alive() for thread in threads):
        os._exit(status)


def _run(app: typer.Typer) -> NoReturn:
    try:
        app()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except ImportError as error:
        if not (advice := missing_library(error)):
            raise
        say(f"foveate: {advice}")
        sys.exit(FAILED)
    except (FoveateError, OSError) as error:
        _end_if_unread(error)
        say(f"foveate: {_without_secrets(str(error))}")
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILED)
    except SystemExit as stop:
        _end_if_unread(stop.__context__)
        raise
    sys.exit(0)


def _end_if_unread(error: BaseException | None) -> None:
    """The reader of our output, such as `head`, has all it wants."""
    if error and is_closed_pipe(error):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)


def _print_version(asked: bool) -> None:
    if asked:
        from foveate.metadata import version

        print(f"foveate {version()}")
        raise typer.Exit


def show_version(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Give the program its `--version`."""
