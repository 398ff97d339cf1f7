"""The `score` command."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.formats.options import ReadOptions


def score(
    context: typer.Context,
    files: options.Files = None,
    model: options.Model = None,
    matches: Annotated[bool, typer.Option("--matches", help="Keep only the rows at or over the threshold.")] = False,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="T", help="The lowest score of a match, 0.5 unless given. Implies --matches."),
    ] = None,
    dropped: Annotated[
        Path | None, typer.Option(metavar="F", help="Save the rows below the threshold here. Implies --matches.")
    ] = None,
    device: options.Device = options.AUTO,
    mixed_precision: Annotated[
        bool,
        typer.Option("--mixed-precision", help="Score a folder on CUDA in float16: faster, and exact to about 0.01."),
    ] = False,
    threads: options.Threads = None,
    columns: options.Columns = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """Add a score from 0 to 1 to each pair of texts; 0.5 or more means that they match.

    Rows are TSV, CSV or JSON Lines, and come out in the same order and format. A row that is written to an open
    pipe is answered at once.

    Example: simtool score pairs.tsv --matches --dropped others.tsv > matches.tsv
    """
    from simtool.formats.output import check_outputs
    from simtool.formats.rows import read_pairs
    from simtool.formats.safe import whole_file
    from simtool.matching.score import score
    from simtool.scoring.loading import choose_model, locate

    if threshold is not None and not 0 <= threshold <= 1:
        context.fail(f"--threshold is {threshold:g}, but scores run from 0 to 1.")
    if threshold is None and (matches or dropped):
        threshold = 0.5
    paths = options.inputs(context, files)
    check_outputs([dropped], [*paths, locate(choose_model(model))])
    rows = read_pairs(paths, ReadOptions(columns, format, header, encoding, on_error))
    with whole_file(dropped) if dropped else nullcontext() as rest:
        score(
            rows,
            sys.stdout.buffer,
            model,
            threshold=threshold,
            dropped=rest,
            device=device,
            threads=threads,
            mixed_precision=mixed_precision,
        )
