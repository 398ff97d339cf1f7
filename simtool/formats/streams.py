"""From a path to lines of text: gzip, encodings and line ends, without waiting on an open pipe."""

import codecs
import gzip
import io
import os
import re
import select
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast

from simtool.errors import SimtoolError

MAX_LINE_BYTES = 1 << 20
TOO_LONG = "the line is over 1 MiB. Shorten it, or check that the file is text with a row on each line."

_CHUNK_BYTES = 1 << 20
_BLOCK_LINES = 1 << 14
_BUSY_BYTES = 4096  # a writer that sent this much at once is copying a file, not waiting for an answer
_EVIDENCE_BYTES = 4096
_UNDECODED = "\udcff"  # a lone surrogate, which no codec yields for valid input
_WIDE_BYTE = re.compile(rb"[\x80-\xff]")
# A short line of GBK can be valid UTF-8 by chance, so the detector sees what is at hand. But it sees nothing after
# a line with two three-byte characters, since one damaged row further on would make it rule out UTF-8.
_EVIDENCE = re.compile(rb"(?s).*?(?:[\xe0-\xef][\x80-\xbf]{2}){2}[^\r\n]*|.*")

codecs.register_error("simtool.mark", lambda error: (_UNDECODED, cast(UnicodeDecodeError, error).end))


@dataclass
class Block:
    """Consecutive lines, without their ends."""

    start: int  # the number of the first line, from 1
    lines: list[str]
    faults: dict[int, str]  # why a line cannot be read, by its number

    def __add__(self, following: "Block") -> "Block":
        return Block(self.start, self.lines + following.lines, self.faults | following.faults)

    def after(self, count: int) -> "Block":
        start = self.start + count
        return Block(start, self.lines[count:], {line: why for line, why in self.faults.items() if line >= start})


def name_of(path: Path | str) -> str:
    return "stdin" if str(path) == "-" else str(path)


@contextmanager
def open_bytes(path: Path | str) -> Iterator[BinaryIO]:
    """Open a file, or stdin for "-", and unpack it if it holds gzip."""
    with ExitStack() as stack:
        stream = cast(
            io.BufferedReader, sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
        )
        signature = stream.peek(4)[:4]
        if signature in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            raise SimtoolError(f"{name_of(path)}: this is a workbook or a zip archive. Save it as CSV, or unpack it.")
        if not signature.startswith(b"\x1f\x8b"):
            yield stream
            return
        try:
            yield cast(BinaryIO, stack.enter_context(gzip.GzipFile(fileobj=stream)))
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise SimtoolError(f"{name_of(path)}: the gzip data is cut off or damaged. Copy the file again.") from error


def _has_more(stream: BinaryIO, size: int) -> bool:
    if stream.seekable():
        return True
    return os.name == "posix" and bool(select.select([stream], [], [], 0.005 if size >= _BUSY_BYTES else 0)[0])


def _chunks(path: Path | str) -> Iterator[bytes]:
    """As many bytes as are at hand, up to a limit."""
    with open_bytes(path) as stream:
        chunk = bytearray()
        try:
            while piece := cast(io.BufferedReader, stream).read1(_CHUNK_BYTES - len(chunk)):
                chunk += piece
                if len(chunk) >= _CHUNK_BYTES or not _has_more(stream, len(chunk)):
                    yield bytes(chunk)
                    chunk.clear()
        except EOFError:  # what came before the cut is good
            yield bytes(chunk)
            raise
        yield bytes(chunk)


def _detect(data: bytes) -> str:
    import chardet

    evidence = next(_EVIDENCE.finditer(data[:_EVIDENCE_BYTES]))[0]
    found = chardet.detect(
        evidence, include_encodings=["utf-8", "utf-8-sig", "utf-16", "gb18030"], no_match_encoding="gb18030"
    )
    return found["encoding"] or "gb18030"


def _check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding).decode(encoding, "simtool.mark")
    except (LookupError, ValueError):
        raise SimtoolError(f"--encoding {encoding} is not a text encoding. Try utf-8, gb18030 or utf-16.") from None


def _decode(path: Path | str, encoding: str | None) -> Iterator[tuple[str, str]]:
    """Pieces of text, each with its encoding. ASCII reads the same in all of ours, so it settles nothing."""
    chunks, data = _chunks(path), b""
    if encoding is None:
        for data in chunks:
            if not data.isascii():
                break
            yield data.decode("ascii"), "ascii"
        else:
            return
        start = next(_WIDE_BYTE.finditer(data)).start()
        yield data[:start].decode("ascii"), "ascii"
        data = data[start:]
        while len(data) < _EVIDENCE_BYTES and not re.search(rb"[\r\n]", data) and (more := next(chunks, b"")):
            data += more
        encoding = _detect(data)
    _check_encoding(encoding)
    decoder = codecs.getincrementaldecoder(encoding)("simtool.mark")
    try:
        yield decoder.decode(data), encoding
        for data in chunks:
            yield decoder.decode(data), encoding
        yield decoder.decode(b"", final=True), encoding
    except UnicodeError as error:
        raise SimtoolError(f"{name_of(path)}: not {encoding} ({error}). Name the right one with --encoding.") from None


def _too_long(line: str) -> bool:
    return len(line) > MAX_LINE_BYTES // 4 and len(line.encode(errors="replace")) > MAX_LINE_BYTES


def _blocks_of(text: str, start: int, encoding: str) -> Iterator[Block]:
    every = text.split("\n")
    if "\ufeff" in text:  # a BOM starts each file that cat has joined
        every = [line.lstrip("\ufeff") for line in every]
    suspect = _UNDECODED in text or max(map(len, every)) > MAX_LINE_BYTES // 4
    for offset in range(0, len(every), _BLOCK_LINES):
        block = Block(start + offset, every[offset : offset + _BLOCK_LINES], {})
        for number, line in enumerate(block.lines if suspect else (), block.start):
            if _too_long(line):
                block.lines[number - block.start], block.faults[number] = "", TOO_LONG
            elif _UNDECODED in line:
                name = encoding.upper().removesuffix("-SIG")
                block.faults[number] = f"the line does not decode as {name}. Mend it, or name the right --encoding."
        yield block


def read_blocks(path: Path | str, encoding: str | None = None) -> Iterator[Block]:
    """The lines of a file, as many at a time as are at hand. Only LF, CRLF and CR end a line."""
    number, unfinished, used = 1, "", "ascii"
    after_cr = overflowing = False
    for text, used in _decode(path, encoding):
        if not text:
            continue
        after_cr, text = text.endswith("\r"), text.removeprefix("\n") if after_cr else text
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if overflowing:
            _, end, text = text.partition("\n")
            overflowing = not end
        finished, end, unfinished = (unfinished + text).rpartition("\n")
        if end:
            for block in _blocks_of(finished, number, used):
                number += len(block.lines)
                yield block
        if _too_long(unfinished):  # refuse it now, and hold none of the rest
            yield Block(number, [""], {number: TOO_LONG})
            number, unfinished, overflowing = number + 1, "", True
    if unfinished:
        yield from _blocks_of(unfinished, number, used)


def read_lines(path: Path | str, encoding: str | None = None) -> Iterator[str]:
    """Each line without its end, empty ones too. A line that cannot be read is an error."""
    for block in read_blocks(path, encoding):
        if block.faults:
            number = min(block.faults)
            yield from block.lines[: number - block.start]
            raise SimtoolError(f"{name_of(path)}, line {number}: {block.faults[number]}")
        yield from block.lines
