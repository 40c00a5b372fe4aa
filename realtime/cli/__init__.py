"""The command line: one short module a command, each importing its work only when it runs."""

import typer

from foveate.realtime.cli import cameras, config, demo, explain, kiosk, live, measure, process
from foveate.realtime.cli.shell import Commands, run, show_version

app = typer.Typer(
    name="foveate",
    cls=Commands,
    help="Find and follow facial landmarks in a camera's picture, a stream or recordings.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback()(show_version)

app.command()(demo.demo)
app.command()(live.live)
app.command()(kiosk.kiosk)
app.command()(process.process)
app.command()(measure.measure)
app.command()(explain.explain)
app.command()(cameras.cameras)
app.command()(config.config)


def main() -> None:
    run(app)
