"""Stored models: the card, the model folder, and the metadata of an export. None of them holds code."""

import hashlib
import json
import math
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from simtool import __version__
from simtool.errors import SimtoolError
from simtool.formats.safe import check_writable, draft_of, whole_file

FORMAT_VERSION = 1
CARD_FILE = "model.json"
_PARTS = {"features": "json", "weights": "safetensors"}
_PART_NAME = re.compile(r"(features-[0-9a-f]{12}\.json|weights-[0-9a-f]{12}\.safetensors)")
CARD_KEY, FEATURES_KEY = "simtool", "simtool.features"
# An export ends in one more metadata entry, written as protobuf would (field 14), whose value is the CRC of the rest.
_SEAL = b"\x72\x19\x0a\x0dsimtool.crc32\x12\x08"


@dataclass(frozen=True)
class Card:
    architecture: str
    languages: str  # zh or zh-lo
    settings: dict[str, Any]
    normalizer_version: int
    segmenter_version: int
    scale: float = 1.0  # a score is sigmoid(scale · logit + offset)
    offset: float = 0.0
    training: dict[str, Any] = field(default_factory=dict)
    dev: dict[str, Any] = field(default_factory=dict)
    export: dict[str, Any] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION
    simtool_version: str = __version__


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong while a model is put together from its files, the cause is in the files."""
    try:
        yield
    except (SimtoolError, ImportError, MemoryError, PermissionError):
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise SimtoolError(
            f"{path} is damaged, or is not a simtool model ({cause}). Copy it again, or train or export it again."
        ) from error


def _card(path: Path, fields: dict[str, Any]) -> Card:
    if fields["format_version"] > FORMAT_VERSION:
        raise SimtoolError(
            f"{path} has format version {fields['format_version']}, and this simtool reads up to {FORMAT_VERSION}. "
            "Upgrade simtool."
        )
    card = Card(**fields)
    if not (card.scale > 0 and math.isfinite(card.scale + card.offset) and card.languages in ("zh", "zh-lo")):
        raise ValueError("its card has impossible values")
    return card


def _part_name(part: str, content: bytes) -> str:
    return f"{part}-{hashlib.sha256(content).hexdigest()[:12]}.{_PARTS[part]}"


def _index(folder: Path) -> tuple[Card, dict[str, str]]:
    if not (folder / CARD_FILE).is_file():
        raise SimtoolError(f"{folder} is not a model folder: it has no {CARD_FILE}. Make one with `simtool train`.")
    with reading(folder):
        fields = json.loads((folder / CARD_FILE).read_bytes())
        files = fields.pop("files", {})
        return _card(folder, fields), files


def read_card(folder: Path) -> Card:
    return _index(folder)[0]


def read_folder(folder: Path) -> tuple[Card, dict[str, Any], bytes]:
    """The card, the features' state and the weights as safetensors."""
    card, files = _index(folder)
    with reading(folder):
        contents = {}
        for part in _PARTS:
            if not _PART_NAME.fullmatch(files[part]):
                raise ValueError(f"{CARD_FILE} names a foreign file")
            contents[part] = (folder / files[part]).read_bytes()
            if _part_name(part, contents[part]) != files[part]:
                raise ValueError(f"{files[part]} fails its checksum")
        return card, json.loads(contents["features"]), contents["weights"]


def check_folder(folder: Path, *, force: bool) -> None:
    """Refuse, before training starts, a place where the model could not or must not be written."""
    check_writable(folder)
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder.is_dir() and any(_PART_NAME.fullmatch(path.name) for path in folder.iterdir())):
        raise SimtoolError(f"{folder} exists and is not a model folder. Choose another --out.")
    if not force:
        raise SimtoolError(f"{folder} already holds a model. Choose another --out, or replace it with --force.")
    check_writable(folder / CARD_FILE)


def write_folder(folder: Path, card: Card, state: Mapping[str, Any], weights: bytes) -> None:
    """Files are named after their content, so replacing the card switches from the old model to the new at once."""
    contents = {"features": json.dumps(state).encode(), "weights": weights}
    files = {part: _part_name(part, content) for part, content in contents.items()}
    index = json.dumps(asdict(card) | {"files": files}, indent=2).encode() + b"\n"
    fresh = not folder.exists()
    place = draft_of(folder) if fresh else folder
    try:
        place.mkdir(exist_ok=True)
        for name, content in [*((files[part], contents[part]) for part in _PARTS), (CARD_FILE, index)]:
            with whole_file(place / name) as stream:
                stream.write(content)
        if fresh:
            place.rename(folder)
    finally:
        if fresh:
            shutil.rmtree(place, ignore_errors=True)
    for path in folder.iterdir():
        if _PART_NAME.fullmatch(path.name) and path.name not in files.values():
            path.unlink()


def export_metadata(card: Card, state: Mapping[str, Any]) -> dict[str, str]:
    return {CARD_KEY: json.dumps(asdict(card)), FEATURES_KEY: json.dumps(state, separators=(",", ":"))}


def sealed(export: bytes) -> bytes:
    return export + _SEAL + b"%08x" % zlib.crc32(export)


def read_export(path: Path, content: bytes, metadata: Mapping[str, str]) -> tuple[Card, dict[str, Any]]:
    if CARD_KEY not in metadata:
        raise SimtoolError(f"{path} is an ONNX file, but not a simtool model. Make one with `simtool export-onnx`.")
    with reading(path):
        card = _card(path, json.loads(metadata[CARD_KEY]))
        body = len(content) - len(_SEAL) - 8
        if content[body:-8] == _SEAL and content[-8:] != b"%08x" % zlib.crc32(memoryview(content)[:body]):
            raise ValueError("it fails its checksum")
        return card, json.loads(metadata[FEATURES_KEY])
