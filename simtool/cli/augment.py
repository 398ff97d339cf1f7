"""The `augment` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.formats.options import ReadOptions


def augment(
    context: typer.Context,
    files: options.Files = None,
    synonyms: Annotated[
        Path | None, typer.Option(metavar="F", help="Replace words by synonyms from a Cilin file or a two-column list.")
    ] = None,
    negatives: Annotated[
        int, typer.Option(metavar="N", min=0, max=1000, show_default=False, help="Add N non-matches for each match.")
    ] = 0,
    hard: Annotated[bool, typer.Option("--hard", help="Draw half of the non-matches from near neighbours.")] = False,
    similar_length: Annotated[
        bool, typer.Option("--similar-length", help="Draw non-matches that are about as long as the true partner.")
    ] = False,
    contrasts: Annotated[
        bool, typer.Option("--contrasts", help="Add minimal pairs made by rule. This also takes plain lines of text.")
    ] = False,
    copies: Annotated[
        int,
        typer.Option(metavar="N", min=1, max=1000, help="The most rows that synonyms, or contrasts, add for a row."),
    ] = 2,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    columns: options.Columns = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """Write labelled pairs, and new ones made from them.

    Pairs without labels count as matches. A new row keeps its source's first text and other columns.

    Example: printf '成都到西安的高铁几点开\\n' | simtool augment --contrasts --copies 6
    """
    from simtool.formats.synonyms import read_synonyms
    from simtool.training.augment import Augmenting, augment_files

    if not (synonyms or negatives or contrasts):
        context.fail("Say what to add: --synonyms F, --negatives N or --contrasts.")
    if (hard or similar_length) and not negatives:
        context.fail("--hard and --similar-length say how to draw non-matches. Add --negatives N.")
    paths = options.inputs(context, files)
    groups = read_synonyms(synonyms) if synonyms else ()
    settings = Augmenting(groups, contrasts, copies, negatives, hard, similar_length, seed)
    augment_files(paths, ReadOptions(columns, format, header, encoding, on_error), sys.stdout.buffer, settings, threads)
