"""A saved search index: a signature, a line of JSON, and plain arrays in NumPy's format. It holds no code."""

import io
import json
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from simtool.errors import SimtoolError
from simtool.formats.safe import whole_file

FORMAT_VERSION = 1
_SIGNATURE = b"simtool index\n"


def _header(source: str, body: bytes) -> bytes:
    return json.dumps({"format_version": FORMAT_VERSION, "source": source, "crc32": zlib.crc32(body)}).encode() + b"\n"


def write_index(path: Path, source: str, arrays: Sequence[np.ndarray]) -> None:
    """`source` is a digest of all that the arrays were computed from."""
    buffer = io.BytesIO()
    for array in arrays:
        np.save(buffer, array, allow_pickle=False)
    body = buffer.getvalue()
    with whole_file(path) as stream:
        stream.writelines([_SIGNATURE, _header(source, body), body])


def read_index(path: Path, source: str) -> list[np.ndarray] | None:
    """The arrays, or None if the file is missing, empty, damaged, of another version or from another source."""
    if not path.is_file() or not path.stat().st_size:
        return None
    with path.open("rb") as stream:
        if stream.read(len(_SIGNATURE)) != _SIGNATURE:
            raise SimtoolError(f"{path} exists and is not a simtool index. Give --index another name.")
        header, body = stream.readline(), stream.read()
    if header != _header(source, body):
        return None
    buffer, arrays = io.BytesIO(body), []
    try:
        while buffer.tell() < len(body):
            arrays.append(np.lib.format.read_array(buffer, allow_pickle=False))
    except ValueError:
        return None
    return arrays
