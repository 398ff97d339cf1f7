"""Finds the model that a user means, and opens it."""

import os
import zlib
from pathlib import Path
from typing import Any

from simtool.architectures import features_class, network_class
from simtool.errors import SimtoolError
from simtool.features.base import Features
from simtool.formats.model import Card, read_card, read_export, read_folder, reading
from simtool.machine import Device
from simtool.scoring.rules import languages_of
from simtool.scoring.scorer import Scorer
from simtool.text.fold import FOLD_VERSION

BUILT_IN = ("zh", "zh-lo")
ModelName = str | os.PathLike[str]


def choose_model(model: ModelName | None, first_pair: tuple[str, str] | None = None) -> ModelName:
    return model or os.environ.get("SIMTOOL_MODEL") or (languages_of(*first_pair) if first_pair else "zh")


def locate(model: ModelName) -> Path:
    """Only the bare strings "zh" and "zh-lo" are built-ins: ./zh is a path."""
    if model in BUILT_IN:
        return Path(__file__).parent.parent / "builtin" / f"{model}.onnx"
    if not Path(model).exists():
        raise SimtoolError(f"no model at '{model}'. Give an .onnx file, a model folder, zh or zh-lo.")
    return Path(model)


def build_features(path: Path, card: Card, state: dict[str, Any]) -> Features:
    if card.normalizer_version > FOLD_VERSION:
        raise SimtoolError(f"{path} folds its texts in a way that this simtool does not know. Upgrade simtool.")
    kind = features_class(card.architecture)
    return kind(kind.SETTINGS(**card.settings), state)


def open_export(name: str, path: Path, content: bytes, device: Device, threads: int | None) -> Scorer:
    from simtool.scoring.onnx_backend import OnnxBackend, open_session

    with reading(path):
        session = open_session(content, device)
        card, state = read_export(path, content, session.get_modelmeta().custom_metadata_map)
        features = build_features(path, card, state)
        return Scorer(name, card, features, OnnxBackend(session, features, threads), f"{zlib.crc32(content):08x}")


def open_folder(name: str, path: Path, device: Device, threads: int | None, mixed_precision: bool = False) -> Scorer:
    card, state, weights = read_folder(path)

    import safetensors.torch

    from simtool.scoring.torch_backend import TorchBackend, choose_device

    place = choose_device(device, threads)
    with reading(path):
        features = build_features(path, card, state)
        network = network_class(card.architecture)(features)
        network.load_state_dict(safetensors.torch.load(weights))
    backend = TorchBackend(network.to(place), place, mixed_precision=mixed_precision)
    return Scorer(name, card, features, backend, f"{zlib.crc32(weights):08x}")


def load_scorer(
    model: ModelName | None,
    *,
    device: str = Device.auto,
    threads: int | None = None,
    first_pair: tuple[str, str] | None = None,
    mixed_precision: bool = False,
) -> Scorer:
    """With no model: $SIMTOOL_MODEL, or else the built-in for the languages of `first_pair`."""
    if device not in list(Device):
        raise SimtoolError(f"unknown device '{device}': choose one of {', '.join(Device)}.")
    model = choose_model(model, first_pair)
    name, path = os.fspath(model), locate(model)
    if path.is_dir():
        return open_folder(name, path, Device(device), threads, mixed_precision)
    return open_export(name, path, path.read_bytes(), Device(device), threads)


def load_card(model: ModelName) -> Card:
    """A model's card, with no need of torch."""
    path = locate(model)
    return read_card(path) if path.is_dir() else load_scorer(model, device=Device.cpu).card
