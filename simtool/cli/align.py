"""The `align` command."""

from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.cli.embed import Out
from simtool.words.settings import FREQUENT_WORDS


def align(
    source: Annotated[Path, typer.Argument(metavar="SOURCE.vec", help="The vectors to move.")],
    target: Annotated[Path, typer.Argument(metavar="TARGET.vec", help="The vectors whose space they move to.")],
    dictionary: Annotated[
        Path | None,
        typer.Option(metavar="F", help="Rows of source word, target word. By default, numerals and identical strings."),
    ] = None,
    test: Annotated[
        Path | None,
        typer.Option(metavar="F", help="Other such rows, to measure P@1 on. By default, a fifth of the dictionary."),
    ] = None,
    frequent: Annotated[
        int, typer.Option(min=2, metavar="N", help="Induce pairs among the first N words of each file.")
    ] = FREQUENT_WORDS,
    out: Out = None,
    seed: options.Seed = 1,
    encoding: options.Encoding = None,
) -> None:
    """Move one language's word vectors into another's space, and write them in word2vec's text format.

    Both files list their most frequent words first, as `embed` does. Between similar corpora, 25 seed pairs can be
    enough. Coverage and P@1 on held-out words go to stderr, with a warning if the alignment is weak.

    Example: simtool align lo.vec zh.vec --dictionary lo-zh.tsv > lo-aligned.vec
    """
    from simtool.formats.output import check_outputs
    from simtool.formats.vectors import read_vectors, save_vectors
    from simtool.formats.wordlists import read_word_pairs
    from simtool.words.align import align

    check_outputs([out], [path for path in (source, target, dictionary, test) if path])
    seeds, answers = (read_word_pairs(path, encoding) if path else None for path in (dictionary, test))
    alignment = align(read_vectors(source), read_vectors(target), seeds, answers, frequent=frequent, seed=seed)
    save_vectors(out, alignment.vectors)
