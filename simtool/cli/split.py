"""The `split` command."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.formats.options import ReadOptions


def split(
    context: typer.Context,
    dev: Annotated[Path, typer.Option(metavar="F", show_default=False, help="Where to write the dev part.")],
    files: options.Files = None,
    test: Annotated[Path | None, typer.Option(metavar="F", help="Also write a test part, here.")] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Keep rows with the same value here on one side.")
    ] = None,
    dev_share: Annotated[float, typer.Option(metavar="X", help="The share of the rows for --dev.")] = 0.1,
    test_share: Annotated[float, typer.Option(metavar="X", help="The share of the rows for --test.")] = 0.1,
    seed: options.Seed = 0,
    columns: options.Columns = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """Split pairs into parts that do not leak into each other, and print the training part.

    Texts that are joined by matches, or by a group, stay on one side; a non-match follows its first text.
    Pairs with no labels count as matches. Every row goes unchanged to one part, in its order.

    Example: simtool split pairs.tsv --dev dev.tsv --test test.tsv > train.tsv
    """
    from simtool.formats.labels import read_labelled
    from simtool.formats.output import RowWriter, check_outputs
    from simtool.formats.safe import whole_file
    from simtool.training.split import split

    paths = options.inputs(context, files)
    check_outputs([dev, test], paths)
    reading = ReadOptions(columns, format, header, encoding, on_error)
    pairs = read_labelled(paths, reading, unlabelled_are_matches=True, column=group, keep_rows=True, scored=False)
    training, *held_out = split(pairs, dev_share, test_share if test else None, seed=seed)
    with ExitStack() as stack:
        for path, rows in zip(filter(None, (dev, test)), held_out, strict=True):
            RowWriter(stack.enter_context(whole_file(path)), pairs.reader.layout).write_some(pairs.rows, rows)
    RowWriter(sys.stdout.buffer, pairs.reader.layout).write_some(pairs.rows, training)
