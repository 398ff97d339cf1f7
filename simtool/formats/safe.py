"""Writes that appear whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from simtool.errors import SimtoolError


def check_writable(path: Path) -> None:
    """Fail before the work starts if its result could not be saved."""
    folder = path.resolve().parent
    if not folder.is_dir():
        raise SimtoolError(f"cannot write {path}: the folder {folder} does not exist. Create it first.")
    if not os.access(folder, os.W_OK):
        raise SimtoolError(f"cannot write {path}: the folder {folder} is read-only. Choose another place.")


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` if the block succeeds. Pipes and devices are written directly."""
    if path.exists() and not path.is_file():
        with path.open("wb") as stream:
            yield stream
        return
    check_writable(path)
    target = path.resolve()
    draft = draft_of(target)
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename is None and not isinstance(error, BrokenPipeError):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
