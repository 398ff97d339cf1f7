"""Options that mean the same in every command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from simtool import machine
from simtool.formats import options

_INPUT = "Input"

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE", show_default=False, help="Plain or gzipped files; '-' or none reads stdin."),
]
Columns = Annotated[
    str | None,
    typer.Option(
        "--columns",
        metavar="A,B[,LABEL]",
        rich_help_panel=_INPUT,
        help="The text columns and the label, by name or by number from 1.",
    ),
]
Format = Annotated[
    options.Format | None,
    typer.Option("--format", rich_help_panel=_INPUT, help="The format, where the content leaves doubt."),
]
Header = Annotated[
    bool | None,
    typer.Option("--header/--no-header", rich_help_panel=_INPUT, help="Whether the first row names the columns."),
]
Encoding = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", rich_help_panel=_INPUT, help="The encoding, if it is not detected."),
]
OnError = Annotated[
    options.OnError,
    typer.Option("--on-error", rich_help_panel=_INPUT, help="Stop at a malformed row, or report it and go on."),
]
Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="M",
        help="An .onnx file, a model folder, zh or zh-lo. By default $SIMTOOL_MODEL, or else the built-in that fits.",
    ),
]
Device = Annotated[machine.Device, typer.Option("--device", help="Where to compute; auto takes CUDA if it can.")]
Threads = Annotated[int | None, typer.Option("--threads", min=1, help="CPU threads; by default one for each core.")]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**31 - 1, help="The seed of every random choice.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an earlier result.")]

STOP = options.OnError.stop
AUTO = machine.Device.auto


def inputs(context: typer.Context, files: list[Path] | None) -> list[Path]:
    """The files to read. With none, and a terminal on stdin, print the usage instead of waiting."""
    if not files and sys.stdin.isatty():
        context.fail("No input: name a file, or pipe rows in.")
    return files or [Path("-")]
