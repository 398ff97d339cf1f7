"""The `lexicon` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.formats.options import ReadOptions


def lexicon(
    context: typer.Context,
    files: options.Files = None,
    words: Annotated[list[Path] | None, typer.Option(metavar="F", help="Words to include, one a line.")] = None,
    hownet: Annotated[
        str | None,
        typer.Option(
            metavar="F|openhownet", help="Senses: a word-and-sememes file, HowNet's glossary, or the library."
        ),
    ] = None,
    min_count: Annotated[int, typer.Option(min=1, metavar="N", help="Leave out rarer words, except your own.")] = 1,
    discover: Annotated[bool, typer.Option(help="Find new words that jieba splits, such as 花呗.")] = True,
    columns: options.Columns = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """List the words of raw text or of pairs, with their counts and HowNet senses.

    The result is a TSV for 'segment', 'embed --method sat' and 'train --model lattice'.

    Example: simtool lexicon train.tsv --hownet senses.tsv > lexicon.tsv
    """
    from simtool.formats.lexicon import write_lexicon
    from simtool.formats.rows import read_texts
    from simtool.formats.wordlists import read_words
    from simtool.text.filters import texts_of
    from simtool.text.fold import fold
    from simtool.words.hownet import read_hownet
    from simtool.words.lexicon import build_lexicon

    rows = read_texts(options.inputs(context, files), ReadOptions(columns, format, header, encoding, on_error))
    entries = build_lexicon(
        (fold(text) for batch in rows for text in texts_of(batch)),
        words=[word for path in words or () for word in read_words(path)],
        senses=None if hownet is None else read_hownet(hownet),
        min_count=min_count,
        discover=discover,
    )
    write_lexicon(entries, sys.stdout)
