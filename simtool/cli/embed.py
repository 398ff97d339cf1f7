"""The `embed` command."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.terminal import log
from simtool.words.settings import EmbedOptions, Method

_TUNING = "Tuning (by default chosen for the method and the size of the corpus)"

Out = Annotated[Path | None, typer.Option("--out", metavar="F", help="Write here instead of to stdout.")]


def embed(
    context: typer.Context,
    files: options.Files = None,
    method: Annotated[Method, typer.Option(help="How to train; sat learns HowNet senses too.")] = Method.cbow,
    dim: Annotated[int, typer.Option(min=1, max=4096, metavar="N", help="Numbers in each vector.")] = EmbedOptions.dim,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="F", help="For sat: words and senses, from `lexicon`.")
    ] = None,
    test: Annotated[
        list[Path] | None,
        typer.Option(metavar="F", help="Report Spearman and coverage on these rows of word, word, similarity."),
    ] = None,
    out: Out = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, metavar="N", rich_help_panel=_TUNING, help="Passes over the text.")
    ] = None,
    window: Annotated[
        int | None, typer.Option(min=1, max=100, metavar="N", rich_help_panel=_TUNING, help="Context words a side.")
    ] = None,
    min_count: Annotated[
        int | None, typer.Option(min=1, metavar="N", rich_help_panel=_TUNING, help="Rarer words get no vector.")
    ] = None,
    negatives: Annotated[
        int | None,
        typer.Option(min=0, max=100, metavar="N", rich_help_panel=_TUNING, help="Random pairs for each real one."),
    ] = None,
    sample: Annotated[
        float | None,
        typer.Option(
            min=0, max=0.5, metavar="X", rich_help_panel=_TUNING, help="Thin out words over this share; 0 keeps all."
        ),
    ] = None,
    rate: Annotated[
        float | None, typer.Option(min=1e-6, metavar="X", rich_help_panel=_TUNING, help="The first learning rate.")
    ] = None,
    seed: options.Seed = EmbedOptions.seed,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """Train word vectors on segmented text, and write them in word2vec's text format.

    The text has a sentence or paragraph on each line, with spaces between words. It is read once and kept in
    $TMPDIR, so it need not fit in memory. With --threads 1, a seed always gives the same vectors.

    Example: simtool normalize corpus.txt | simtool segment | simtool embed --method cbow > zh.vec
    """
    from simtool.formats.lexicon import read_lexicon
    from simtool.formats.output import check_outputs
    from simtool.formats.streams import read_lines
    from simtool.formats.vectors import save_vectors
    from simtool.words.embed import embed
    from simtool.words.wordsim import judge, read_wordsim

    paths = options.inputs(context, files)
    check_outputs([out], [*paths, *filter(None, [lexicon]), *(test or ())])
    tests = {path: read_wordsim(path) for path in test or ()}
    vectors = embed(
        chain.from_iterable(read_lines(path, encoding) for path in paths),
        EmbedOptions(method, dim, epochs, window, min_count, negatives, sample, rate, seed, threads),
        read_lexicon(lexicon) if lexicon else None,
    )
    save_vectors(out, vectors)
    for path, ratings in tests.items():
        log.info("%s: %s", path, judge(vectors, ratings))
