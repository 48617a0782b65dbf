"""The `riskpremia` command. Commands import the library inside their bodies, so help is quick."""

import atexit
import gc
import sys
from pkgutil import resolve_name
from typing import Annotated

import typer

from riskpremia import errors

COMMANDS: dict[str, str] = {
    "termpremium": "riskpremia.bonds.command:termpremium",
    "hidden": "riskpremia.bonds.hidden.command:hidden",
    "rstar": "riskpremia.rstar.command:rstar",
    "valuation": "riskpremia.valuation.command:valuation",
    "disasters": "riskpremia.disasters.command:disasters",
    "update": "riskpremia.cli.update:update",
    "inspect": "riskpremia.cli.inspect:inspect",
}

# The first class that matches gives the code. Usage errors exit with 2, and Ctrl-C with 130.
EXIT_CODES: dict[type[Exception], int] = {
    errors.OptionError: 2,
    errors.DownloadError: 4,
    errors.StaleDataError: 7,
    errors.DataError: 3,
    errors.EstimationError: 5,
    errors.ModelFileError: 6,
    Exception: 1,
}

app = typer.Typer(
    name="riskpremia", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
for name, target in COMMANDS.items():
    app.command(name)(resolve_name(target))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"riskpremia {version('riskpremia')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Split asset prices into expectations and risk premia.

    To try it offline: riskpremia termpremium --sample
    """


def main(arguments: list[str] | None = None) -> None:
    """Run the command and exit. A failure that users can act on is one line on standard error."""
    # Scanning libraries' objects for cycles, on import and on exit, would take a fifth of a run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="riskpremia")
    except (errors.RiskPremiaError, OSError) as error:
        typer.echo(f"Error: {_message(error)}", err=True)
        sys.exit(next(code for kind, code in EXIT_CODES.items() if isinstance(error, kind)))


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.strerror}: {error.filename}. Check the path and its permissions."
    return str(error)
