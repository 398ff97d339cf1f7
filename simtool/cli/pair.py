import sys
from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.formats.options import ReadOptions


def pair(
    context: typer.Context,
    files: options.Files = None,
    rows: Annotated[int | None, typer.Option(min=1, help="How many pairs; by default five for each text.")] = None,
    topics: Annotated[
        Path | None, typer.Option(metavar="F", help="Raw text whose words replace the subjects of most pairs.")
    ] = None,
    dictionary: Annotated[
        Path | None, typer.Option(metavar="F", help="Chinese–Lao words: pair each text with its word-by-word gloss.")
    ] = None,
    seed: options.Seed = 0,
    columns: options.Columns = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """Make unlabelled pairs for a teacher to score, from pairs or from plain lines.

    The new pairs are near neighbours, partners of partners, and edited copies of Chinese texts; or, with
    --dictionary, rough translations between Chinese and Lao. Their texts are folded.

    Example: simtool pair pairs.tsv | simtool score --model teacher | simtool train --model compact --dev dev.tsv
    """
    if topics and dictionary:
        context.fail("--topics is for Chinese pairs and --dictionary for Chinese–Lao ones. Give one of them.")
    paths = options.inputs(context, files)

    from simtool.formats.streams import read_lines
    from simtool.formats.wordlists import read_word_pairs
    from simtool.training.glosses import glossed_pairs
    from simtool.training.transfer import read_sources, transfer_pairs

    texts, pairs = read_sources(paths, ReadOptions(columns, format, header, encoding, on_error))
    count = rows or 5 * len(texts)
    if dictionary:
        made = glossed_pairs(texts, pairs, count, read_word_pairs(dictionary), seed=seed)
    else:
        made = transfer_pairs(texts, pairs, count, topics=list(read_lines(topics)) if topics else [], seed=seed)
    sys.stdout.writelines(f"{first}\t{second}\n" for first, second in made)
