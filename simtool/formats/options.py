"""What users can say about how to read their rows."""

from dataclasses import dataclass
from enum import StrEnum


class Format(StrEnum):
    tsv = "tsv"
    csv = "csv"
    jsonl = "jsonl"
    lines = "lines"


class OnError(StrEnum):
    stop = "stop"
    skip = "skip"


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the content."""

    columns: str | None = None
    format: Format | None = None
    header: bool | None = None
    encoding: str | None = None
    on_error: OnError = OnError.stop
