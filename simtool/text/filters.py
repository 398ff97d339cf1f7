"""The text filters: rows in, and the same rows with other texts, or a row for each word, out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import BinaryIO

from simtool.errors import SimtoolError
from simtool.formats.lexicon import Entry, senses_field
from simtool.formats.output import RowWriter
from simtool.formats.rows import Batch, Rows
from simtool.text import clean, decompose
from simtool.text.fold import fold, fold_all
from simtool.text.lattice import WordMatcher
from simtool.text.numbers import canonical_numbers
from simtool.text.script import has_lao
from simtool.text.segment import Segmenter
from simtool.text.sentences import sentences
from simtool.text.workers import shared_work


def texts_of(batch: Batch) -> Iterator[str]:
    """A batch's texts in reading order."""
    return (text for row in zip(*batch.texts, strict=True) for text in row)


def _write_lines(stream: BinaryIO, lines: Iterable[str]) -> None:
    stream.writelines(f"{line}\n".encode(errors="backslashreplace") for line in lines)
    stream.flush()


def _replace_texts(rows: Rows, stream: BinaryIO, convert: Callable[[str], str], threads: int | None) -> None:
    writer = RowWriter(stream, rows.layout)
    with shared_work(convert, threads) as convert_all:
        for batch in rows:
            writer.write_replaced(batch, list(map(convert_all, batch.texts)))


def normalize_rows(
    rows: Rows, stream: BinaryIO, *, drop_symbols: bool = False, drop_garbled: bool = False, digits: bool = False
) -> None:
    """Fold each text. `digits` writes numbers in plain digits."""
    optional = ((drop_garbled, clean.drop_garbled), (digits, canonical_numbers), (drop_symbols, clean.drop_symbols))
    steps = [fold, *(step for wanted, step in optional if wanted)]

    def convert(text: str) -> str:
        for step in steps:
            text = step(text)
        return text

    _replace_texts(rows, stream, convert, threads=1)  # folding takes less time than passing a text to a worker


def segment_rows(
    rows: Rows,
    stream: BinaryIO,
    segmenter: Segmenter,
    *,
    pos: bool = False,
    by_sentence: bool = False,
    threads: int | None = None,
) -> None:
    """Fold each text and put spaces between its tokens. `by_sentence` repeats a row for each of its sentences."""

    def join_tokens(folded: str) -> str:
        return " ".join(map("/".join, segmenter.tag(folded)) if pos else segmenter.cut(folded))

    if not by_sentence:
        _replace_texts(rows, stream, lambda text: join_tokens(fold(text)), threads)
        return
    if rows.layout and len(rows.layout.texts) > 1:
        raise SimtoolError(f"{rows.layout.source}: --sentences splits one text a row. Choose one with --columns.")
    writer = RowWriter(stream, rows.layout)
    with shared_work(lambda text: "\n".join(map(join_tokens, sentences(fold(text)))), threads) as convert_all:
        for batch in rows:
            lines = [(row, line) for row, text in enumerate(convert_all(batch.texts[0])) for line in text.split("\n")]
            writer.write_replaced(batch.take(row for row, _ in lines), [[line for _, line in lines]])


def lattice_rows(rows: Rows, stream: BinaryIO, lexicon: Sequence[Entry]) -> None:
    """Write `text number⇥start⇥end⇥word⇥senses` for each lexicon word in each folded text."""
    words = fold_all([entry.word for entry in lexicon])
    matcher, done = WordMatcher(words), 0
    for batch in rows:
        texts = list(texts_of(batch))
        _write_lines(
            stream,
            (
                f"{number}\t{start}\t{end}\t{words[index]}\t{senses_field(lexicon[index])}"
                for number, text in enumerate(texts, done + 1)
                for start, end, index in matcher.find(fold(text))
            ),
        )
        done += len(texts)


def decompose_rows(
    rows: Rows,
    stream: BinaryIO,
    *,
    phonemes: bool = False,
    table: Mapping[str, Sequence[str]] | None = None,
    segmented: bool = False,
) -> None:
    """Write `word⇥units` for each word. The words of `segmented` text are taken as they are written."""
    segmenter = Segmenter()

    @lru_cache(maxsize=1 << 16)
    def line(word: str) -> str:
        if has_lao(word):
            return f"{word}\t{' '.join(decompose.lao_units(fold(word)))}"
        units = decompose.phonemes(word) if phonemes else decompose.strokes(word, table)
        return f"{word}\t{' '.join(units)}"

    for batch in rows:
        cut = (text.split() if segmented else segmenter.cut(fold(text)) for text in texts_of(batch))
        _write_lines(stream, (line(word) for words in cut for word in words))
