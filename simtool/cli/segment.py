"""The `segment` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from simtool.cli import options
from simtool.formats.options import ReadOptions


def segment(
    context: typer.Context,
    files: options.Files = None,
    words: Annotated[
        list[Path] | None, typer.Option(metavar="F", help="Words to keep whole, one a line; or a lexicon.")
    ] = None,
    stop_words: Annotated[
        list[Path] | None, typer.Option(metavar="F", help="Words to drop, one a line. Negators always stay.")
    ] = None,
    chars: Annotated[bool, typer.Option("--chars", help="Cut into characters instead of words.")] = False,
    pos: Annotated[bool, typer.Option("--pos", help="Write each token as word/TAG, in Universal POS tags.")] = False,
    sentences: Annotated[bool, typer.Option("--sentences", help="Write each sentence on a line of its own.")] = False,
    lattice: Annotated[
        bool, typer.Option("--lattice", help="Write text number, start, end, word and senses for every lexicon word.")
    ] = False,
    lexicon: Annotated[Path | None, typer.Option(metavar="F", help="A lexicon, made by 'simtool lexicon'.")] = None,
    threads: options.Threads = None,
    columns: options.Columns = None,
    format: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = options.STOP,
) -> None:
    """Fold Chinese or Lao text and put spaces between its words.

    It takes plain lines or the text columns of a table. Lao needs the 'lao' extra.

    Example: echo '南京市长江大桥很长' | simtool segment --pos
    """
    from simtool.formats.lexicon import is_lexicon, read_lexicon
    from simtool.formats.rows import read_texts
    from simtool.formats.wordlists import read_words
    from simtool.text.filters import lattice_rows, segment_rows
    from simtool.text.segment import Segmenter, Unit

    if lattice and not lexicon:
        context.fail("--lattice needs --lexicon F. Make one with: simtool lexicon")
    if lattice and (words or stop_words or chars or pos or sentences):
        context.fail("--lattice lists the lexicon's words, and takes no option that changes how text is cut.")
    if chars and (words or lexicon):
        context.fail("--chars cuts every word apart, so it takes neither --words nor --lexicon.")
    rows = read_texts(options.inputs(context, files), ReadOptions(columns, format, header, encoding, on_error))
    entries = read_lexicon(lexicon) if lexicon else []
    if lattice:
        lattice_rows(rows, sys.stdout.buffer, entries)
        return
    segmenter = Segmenter(
        Unit.char if chars else Unit.word,
        [word for path in words or () if not is_lexicon(path) for word in read_words(path)],
        [word for path in stop_words or () for word in read_words(path)],
        entries + [entry for path in words or () if is_lexicon(path) for entry in read_lexicon(path)],
    )
    segment_rows(rows, sys.stdout.buffer, segmenter, pos=pos, by_sentence=sentences, threads=threads)
