"""Word vectors on disk: word2vec's text and binary formats, and GloVe's, which has no header line."""

import re
import sys
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from simtool.errors import SimtoolError
from simtool.formats.safe import whole_file
from simtool.formats.streams import MAX_LINE_BYTES, name_of, open_bytes, read_lines

MAX_WIDTH = 16_384
_MAX_WORD_BYTES = 4096
_BLOCK = 1024  # rows parsed or written at a time
_HEADER = re.compile(r"\s*([0-9]{1,12})[ \t]+([0-9]{1,12})\s*")
_GAP = re.compile("[ \t]+")  # U+3000 and U+00A0 belong to words
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")

Keep = Callable[[str], bool]


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    matrix: np.ndarray  # float32, (words, width)


def read_vectors(
    path: Path,
    *,
    wanted: Container[str] | None = None,
    key: Callable[[str], str] | None = None,
    limit: int | None = None,
) -> Vectors:
    """Read the first `limit` wanted words, in the file's order. Only their numbers are parsed.

    `key` renames each word before `wanted` is asked, and the first of equal names wins.
    """
    words: dict[str, None] = {}

    def keep(word: str) -> bool:
        word = key(word) if key else word
        if word in words or (wanted is not None and word not in wanted):
            return False
        words[word] = None
        return True

    name = name_of(path)
    if _is_binary(path):
        with open_bytes(path) as stream:
            count, width = map(int, stream.readline().split())
            _check_width(width, name)
            numbers = _join(islice(_binary_rows(stream, count, width, keep, name), limit))
    else:
        count, width, lines = _text_shape(read_lines(path), name)
        _check_width(width, name)
        numbers = _join(_parse(islice(_text_rows(lines, count, width, keep, name), limit), name))
    vectors = Vectors(list(words), np.frombuffer(numbers, "<f4").reshape(-1, width))
    finite = np.isfinite(vectors.matrix.min(axis=1)) & np.isfinite(vectors.matrix.max(axis=1))
    if not finite.all():
        word = vectors.words[finite.argmin()]
        raise SimtoolError(
            f"{name}: the vector of {word!r} holds NaN or infinity. Remove it, or train the vectors again."
        )
    return vectors


def write_vectors(stream: BinaryIO, vectors: Vectors) -> None:
    """Write word2vec's text format, in UTF-8."""
    count, width = vectors.matrix.shape
    stream.write(f"{count} {width}\n".encode())
    template = "%s" + " %.6g" * width + "\n"
    for start in range(0, count, _BLOCK):
        block = slice(start, start + _BLOCK)
        rows = zip(vectors.words[block], vectors.matrix[block].tolist(), strict=True)
        stream.write("".join([template % (word, *row) for word, row in rows]).encode())


def save_vectors(path: Path | None, vectors: Vectors) -> None:
    """Write a file that appears whole or not at all, or else to stdout."""
    with whole_file(path) if path else nullcontext(sys.stdout.buffer) as stream:
        write_vectors(stream, vectors)


def _join(pieces: Iterable[bytes]) -> bytearray:
    """Grows in place, so that the numbers are never in memory twice."""
    joined = bytearray()
    for piece in pieces:
        joined += piece
    return joined


def _check_width(width: int, name: str) -> None:
    if not 0 < width <= MAX_WIDTH:
        raise SimtoolError(
            f"{name}: these are not word vectors. Each line should hold a word and then "
            f"1 to {MAX_WIDTH:,} numbers, with spaces between them; the first gives {width:,}."
        )


def _cut_off(name: str, found: int, count: int) -> SimtoolError:
    return SimtoolError(
        f"{name}: the first line promises {count:,} vectors, but the file ends after {found:,}. "
        "Copy it again; or, if you shortened it, correct that line."
    )


def _is_binary(path: Path) -> bool:
    """Whether a header line is followed by something other than a word and printable fields."""
    if str(path) == "-" or not Path(path).is_file():  # a pipe can be read only once, so it must hold text
        return False
    with open_bytes(path) as stream:
        header, _, rest = stream.read(MAX_LINE_BYTES).partition(b"\n")
    shape = _HEADER.fullmatch(header.decode("latin-1"))
    if not shape or not rest.strip():
        return False
    values = rest.lstrip().partition(b"\n")[0].split()[1:]
    sample = min(int(shape[2]), 2)
    return len(values) < sample or not all(re.fullmatch(rb"[-+.,\w]+", value) for value in values[-sample:])


def _binary_rows(stream: BinaryIO, count: int, width: int, keep: Keep, name: str) -> Iterator[bytes]:
    buffer, start, size = b"", 0, 4 * width
    for row in range(count):
        if len(buffer) - start < _MAX_WORD_BYTES + size:
            buffer, start = buffer[start:] + stream.read(1 << 20), 0
        space = buffer.find(b" ", start, start + _MAX_WORD_BYTES)
        end = space + 1 + size
        if space < 0 or end > len(buffer):
            raise _cut_off(name, row, count)
        # word2vec's C tool cuts long words in the middle of a character
        if keep(buffer[start:space].lstrip(b"\n").decode(errors="replace")):
            yield buffer[space + 1 : end]
        start = end
    if (buffer[start:] + stream.read(16)).strip():
        raise SimtoolError(
            f"{name}: data follows the {count:,} binary vectors that the first line promises. "
            "Correct that line, or save the vectors again in word2vec's format."
        )


def _text_shape(lines: Iterable[str], name: str) -> tuple[int, int, Iterator[tuple[int, str]]]:
    """The rows promised (0 with no header), the width, and the numbered lines that hold vectors."""
    numbered = ((number, text) for number, line in enumerate(lines, 1) if (text := line.strip(" \t\r\n")))
    first = next(numbered, None)
    if first is None:
        raise SimtoolError(f"{name}: the file is empty. Give a file of word vectors, as `simtool embed` writes.")
    if shape := _HEADER.fullmatch(first[1]):
        return int(shape[1]), int(shape[2]), numbered
    return 0, len(_GAP.findall(first[1])), chain([first], numbered)


def _text_rows(
    lines: Iterable[tuple[int, str]], count: int, width: int, keep: Keep, name: str
) -> Iterator[tuple[int, str]]:
    """The line number and the unparsed numbers of each row that is kept."""
    found = 0
    for number, line in lines:
        found += 1
        if line.count(" ") == width and "\t" not in line:
            word, _, values = line.partition(" ")
        else:
            fields = _GAP.split(line)
            # Some published files hold a few words with spaces, such as ". . ."
            if len(fields) <= width or (len(fields) > width + 1 and _NUMBER.fullmatch(fields[-width - 1])):
                raise SimtoolError(
                    f"{name}, line {number}: expected a word and {width} numbers, but found {len(fields)} fields. "
                    "Correct or remove the line."
                )
            word, values = " ".join(fields[:-width]), " ".join(fields[-width:])
        if keep(word):
            yield number, values
    if found < count:
        raise _cut_off(name, found, count)


def _parse(rows: Iterator[tuple[int, str]], name: str) -> Iterator[bytes]:
    while block := list(islice(rows, _BLOCK)):
        try:
            yield np.loadtxt([values for _, values in block], "<f4", comments=None, delimiter=" ").tobytes()
        except ValueError:
            fields = ((number, value) for number, values in block for value in values.split(" "))
            number, value = next(field for field in fields if not _NUMBER.fullmatch(field[1]))
            raise SimtoolError(
                f"{name}, line {number}: {value[:40]!r} is not a number. "
                "Each line should hold a word and then its numbers, with single spaces between them."
            ) from None
