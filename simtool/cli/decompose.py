"""The `decompose` command."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.formats.options import ReadOptions


class Unit(StrEnum):
    strokes = "strokes"
    phonemes = "phonemes"


def decompose(
    context: typer.Context,
    files: options.Files = None,
    unit: Annotated[Unit, typer.Option(help="For Chinese: strokes, or pinyin initial, final and tone.")] = Unit.strokes,
    table: Annotated[
        Path | None, typer.Option(metavar="F", help="Your own stroke table: a character, a tab and its strokes.")
    ] = None,
    segmented: Annotated[
        bool, typer.Option("--segmented", help="Take the words between spaces as written; do not fold or cut them.")
    ] = False,
    columns: options.Columns = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """Write each word of a text on a line, with a tab and its units.

    A Chinese word gives its strokes in writing order, or its pinyin. A Lao word gives its consonants, vowels and
    tone marks. A character with no entry stays as itself.

    Example: echo '你好世界' | simtool decompose --unit phonemes
    """
    from simtool.formats.rows import read_texts
    from simtool.text.decompose import read_stroke_table
    from simtool.text.filters import decompose_rows

    if table and unit is Unit.phonemes:
        context.fail("--table holds strokes, so it does not go with --unit phonemes.")
    rows = read_texts(options.inputs(context, files), ReadOptions(columns, format, header, encoding, on_error))
    strokes = read_stroke_table(table) if table else None
    decompose_rows(rows, sys.stdout.buffer, phonemes=unit is Unit.phonemes, table=strokes, segmented=segmented)
