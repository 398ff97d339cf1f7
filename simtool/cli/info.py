import json
from dataclasses import asdict
from typing import Annotated, Any

import typer

from simtool.terminal import printable


def _print_fields(fields: dict[str, Any], indent: str = "") -> None:
    for name, value in fields.items():
        if isinstance(value, dict):
            if value:
                print(printable(f"{indent}{name}:"))
                _print_fields(value, indent + "  ")
        else:
            shown = ", ".join(map(str, value)) if isinstance(value, list) else value
            print(printable(f"{indent}{name}: {shown:.4g}" if isinstance(shown, float) else f"{indent}{name}: {shown}"))


def info(
    model: Annotated[
        str | None, typer.Argument(metavar="M", help="An .onnx file, a model folder, zh or zh-lo.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show a model's architecture, settings, training data, dev metrics and format version.

    Example: simtool info zh
    """
    from simtool.scoring.loading import choose_model, load_card

    name = choose_model(model)
    fields = {"model": str(name), **asdict(load_card(name))}
    if as_json:
        print(json.dumps(fields, indent=2, ensure_ascii=False))
    else:
        _print_fields(fields)
