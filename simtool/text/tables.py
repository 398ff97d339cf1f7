"""The tables that ship with simtool."""

from pathlib import Path


def table_lines(name: str) -> list[str]:
    return (Path(__file__).parent.parent / "builtin" / name).read_text("utf-8").splitlines()
