import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.formats.options import ReadOptions
from simtool.matching.thresholds import DEDUPE_THRESHOLD


def dedupe(
    context: typer.Context,
    files: options.Files = None,
    threshold: Annotated[
        float,
        typer.Option(metavar="T", help="The least score of a duplicate; 1 drops only equal texts."),
    ] = DEDUPE_THRESHOLD,
    dropped: Annotated[
        Path | None, typer.Option(metavar="F", help="List each dropped row here, with its twin and their score.")
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option(metavar="F", help="Drop the rows that match a row of this file, instead of each other."),
    ] = None,
    against_columns: Annotated[
        str | None, typer.Option(metavar="A[,B]", help="The text columns of that file; by default as --columns.")
    ] = None,
    model: options.Model = None,
    device: options.Device = options.AUTO,
    threads: options.Threads = None,
    columns: options.Columns = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """Remove the rows that mean the same as an earlier row, and keep the rest in order.

    A row is dropped only when it matches a row that is kept. Texts that differ in a number or a negation are never
    duplicates. In a table all text columns must match, unless --columns picks one. Text that is not Chinese is compared
    exactly, after folding.

    Example: simtool dedupe examples/questions.txt --dropped dropped.tsv
    """
    paths = options.inputs(context, files)
    if against_columns and not against:
        context.fail("--against-columns needs --against.")

    from simtool.formats.output import check_outputs
    from simtool.formats.rows import read_texts
    from simtool.matching.columns import check_one_stdin
    from simtool.matching.dedupe import dedupe_rows
    from simtool.scoring.loading import choose_model, load_scorer, locate

    everything = [*paths, against] if against else paths
    check_one_stdin(*everything)
    check_outputs([dropped], [*everything, locate(choose_model(model))])
    reading = ReadOptions(columns, format, header, encoding, on_error)
    other = replace(reading, columns=against_columns or columns)
    dedupe_rows(
        read_texts(paths, reading, scored=True),
        load_scorer(model, device=device, threads=threads),
        sys.stdout.buffer,
        threshold=threshold,
        against=read_texts([against], other, scored=True) if against else None,
        dropped=dropped,
        threads=threads,
    )
