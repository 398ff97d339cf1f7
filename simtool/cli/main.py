"""The entry point: finds the command, and turns errors into one message and exit status 2."""

import gc
import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from simtool import __version__
from simtool.errors import SimtoolError, missing_extra
from simtool.terminal import log, printable

# Each command is the function of the same name in the file of the same name.
COMMANDS = {
    "Match": ("score", "search", "dedupe", "mine", "explain"),
    "Train and judge": ("train", "eval", "export-onnx", "info", "split", "augment", "pair"),
    "Text and vectors": ("normalize", "segment", "decompose", "lexicon", "embed", "align"),
}
PANELS = {name: panel for panel, names in COMMANDS.items() for name in names}


class _Messages(logging.Handler):
    """Writes to whatever stderr is at the time, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr, flush=True)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"simtool {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Tell whether two short texts mean the same, in Chinese and between Chinese and Lao.

    Example: printf '密码忘了怎么办\\t忘记密码了该怎么办\\n' | simtool score
    """


def build_app(names: Iterable[str] = PANELS) -> typer.Typer:
    app = typer.Typer(
        name="simtool",
        callback=_root,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        identifier = name.replace("-", "_")
        module = importlib.import_module(f"simtool.cli.{identifier}")
        command = getattr(module, identifier)
        paragraphs = (" ".join(paragraph.split()) for paragraph in command.__doc__.split("\n\n"))  # to be wrapped anew
        app.command(name, help="\n\n".join(paragraphs), rich_help_panel=PANELS[name])(command)
    return app


def _describe(error: Exception) -> str | None:
    if isinstance(error, ModuleNotFoundError):
        advice = missing_extra(error)
        return str(advice) if advice else None
    if isinstance(error, OSError):
        return f"{error.filename or 'output'}: {error.strerror or error}"
    if isinstance(error, MemoryError):
        return "out of memory. Use fewer --threads, or give it less or shorter input."
    return str(error)


def _run(names: Iterable[str]) -> None:
    """A closed pipe ends a command as it ends cat, but only once its drafts have been cleared away."""
    try:
        try:
            build_app(names)(prog_name="simtool")
        finally:
            sys.stdout.flush()
    except (SystemExit, BrokenPipeError) as end:  # Typer turns the second into the first
        if hasattr(signal, "SIGPIPE") and BrokenPipeError in (type(end), type(end.__context__)):
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            signal.raise_signal(signal.SIGPIPE)
        raise


def main() -> None:
    # Idle OpenMP threads spin for long by default, which made training ten times slower on a busy machine.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    gc.set_threshold(200_000)  # imports and batches of rows make many objects, and no garbage that needs collecting
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    named = [name for name in sys.argv[1:2] if name in PANELS]  # one command starts faster than all of them
    try:
        _run(named or PANELS)
    except (SimtoolError, OSError, ModuleNotFoundError, MemoryError) as error:
        message = _describe(error)
        if message is None:
            raise
        log.error("simtool: %s", message)
        if isinstance(error, OSError):  # Python would flush a full stdout again on exit, and complain again
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2)
    finally:
        gc.freeze()  # spares the last collection, at exit
