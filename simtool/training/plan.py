"""What a user asks of `train`, and the checks that need no data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simtool.architectures import ARCHITECTURES, features_class
from simtool.errors import SimtoolError
from simtool.features.settings import Settings
from simtool.formats.model import Card
from simtool.formats.options import ReadOptions
from simtool.formats.vectors import read_vectors
from simtool.machine import Device

# Adapting a model must not wipe out what it knows.
_ADAPTING = {
    "compact": (
        "rate=0.0003 table_pace=10 epochs=4 batch=32 weight_decay=0 dropout=0.2 unit_dropout=0.2 bigram_dropout=0.5"
    ).split()
}


@dataclass(frozen=True)
class Plan:
    files: Sequence[Path]
    architecture: str | None = None
    parent: str | None = None
    dev: Path | None = None
    out: Path = Path("model")
    assignments: Sequence[str] = ()  # KEY=VALUE
    seed: int = 0
    group: str | None = None
    vectors: Sequence[str] = ()  # [ROLE=]FILE
    lexicon: Path | None = None
    words: Path | None = None
    stop_words: Path | None = None
    embeddings: Sequence[str] = ()
    teacher: str | None = None
    texts: Sequence[Path] = ()
    spans: int = 0
    reading: ReadOptions = field(default_factory=ReadOptions)
    device: Device = Device.auto
    threads: int | None = None
    resume: bool = False
    force: bool = False


@dataclass(frozen=True)
class Design:
    """A plan's architecture and settings, resolved."""

    architecture: str
    kind: Any  # the class of its features
    settings: Settings
    vectors: dict[str, Path]


def _vector_files(given: Sequence[str], roles: Sequence[str], architecture: str) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for item in given:
        role, equals, name = item.partition("=")
        if not roles:
            raise SimtoolError(f"--vectors: {architecture} takes none. Leave it out.")
        if not equals or Path(item).exists():
            role, name = roles[0], item
        if role not in roles or role in files:
            raise SimtoolError(f"--vectors {item}: give each role once, as ROLE=FILE. The roles: {', '.join(roles)}.")
        files[role] = Path(name)
    return files


def design(plan: Plan, parent: Card | None) -> Design:
    architecture = parent.architecture if parent else plan.architecture
    if architecture is None:
        raise SimtoolError(f"choose --model ({', '.join(ARCHITECTURES)}), or continue from a model with --from.")
    if plan.architecture not in (None, architecture):
        raise SimtoolError(f"{plan.parent} is a {architecture} model, not {plan.architecture}. Leave out --model.")
    kind = features_class(architecture)
    for resource in ("lexicon", "words", "stop_words"):
        if getattr(plan, resource) and (parent or resource not in kind.RESOURCES):
            reason = f"{plan.parent} keeps its own" if parent else f"{architecture} takes none"
            raise SimtoolError(f"--{resource.replace('_', '-')}: {reason}. Leave it out.")
    if parent and (plan.vectors or plan.embeddings):
        raise SimtoolError(
            f"--vectors and --embeddings would overwrite what {plan.parent} has learned. Leave them out."
        )
    if plan.embeddings and not kind.roles(kind.SETTINGS()):
        raise SimtoolError(f"--embeddings: {architecture} has its own. Choose its encoder with --set encoder=NAME.")
    if plan.teacher and not kind.TEXT_AXES:
        raise SimtoolError(f"--teacher: {architecture} has no sentence vector to teach. Use --model compact.")
    if (plan.texts or plan.spans) and not plan.teacher:
        raise SimtoolError("--text and --spans are what a sentence encoder teaches from. Name one with --teacher.")
    settings = kind.SETTINGS(**parent.settings).changed(_ADAPTING.get(architecture, ())) if parent else kind.SETTINGS()
    settings = settings.changed(plan.assignments)
    vectors = _vector_files(plan.vectors, kind.roles(settings), architecture)
    widths = {role: read_vectors(path, limit=1).matrix.shape[1] for role, path in vectors.items()}
    return Design(architecture, kind, kind.fitted(settings, widths), vectors)
