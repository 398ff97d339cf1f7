"""Writes man/ from the commands' own help. Run it after changing a command: python tools/man_pages.py"""

import inspect
from pathlib import Path

import typer.main

from simtool import __version__
from simtool.cli.main import build_app

FOLDER = Path(__file__).parent.parent / "man"
STATUS = {"0": "Done.", "1": "A --require failed.", "2": "Bad usage or input; the message names the cause."}


def roff(text: str) -> str:
    """Text as text: nothing in it is a request, and groff needs no hint about the encoding."""
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("`", r"\(ga")
    text = "".join(char if char.isascii() else rf"\[u{ord(char):04X}]" for char in text)
    return "\n".join(rf"\&{line}" if line.startswith(".") else line for line in text.split("\n"))


def item(term: str, text: str) -> str:
    return f".TP\n\\fB{roff(term)}\\fR\n{roff(text)}"


def option(parameter, context) -> str:
    term, _ = parameter.get_help_record(context)
    default = parameter.default
    shown = default is not None and not isinstance(default, bool) and parameter.show_default
    return item(term, (parameter.help or "") + (f" Default: {default}." if shown else ""))


def page(name: str, command, commands: dict) -> str:
    context = typer.Context(command, info_name=name)
    text, _, example = inspect.cleandoc(command.help).partition("Example: ")
    summary, *paragraphs = text.strip().split("\n\n")
    title = name.replace(" ", "-")
    sections = {
        "NAME": [f"{roff(title)} \\- {roff(' '.join(summary.split()))}"],
        "SYNOPSIS": [f"\\fB{roff(name)}\\fR {roff(' '.join(command.collect_usage_pieces(context)))}"],
        "DESCRIPTION": [f".PP\n{roff(paragraph)}" for paragraph in paragraphs],
        "COMMANDS": [item(f"simtool-{key}(1)", sub.get_short_help_str(200)) for key, sub in commands.items()],
        "OPTIONS": [option(given, context) for given in command.params if given.get_help_record(context)],
        "EXAMPLE": [f".nf\n{roff(example.strip())}\n.fi"],
        "EXIT STATUS": [item(*entry) for entry in STATUS.items()],
        "SEE ALSO": [] if commands else [r"\fBsimtool\fR(1)"],
    }
    lines = [f'.TH {roff(title.upper())} 1 "" "simtool {__version__}"', ".ad l"]
    for heading, parts in sections.items():
        lines += [f".SH {heading}", *parts] if parts else []
    return "\n".join(lines) + "\n"


def pages() -> dict[str, str]:
    root = typer.main.get_command(build_app())
    each = {f"simtool-{name}.1": page(f"simtool {name}", command, {}) for name, command in root.commands.items()}
    return {"simtool.1": page("simtool", root, root.commands), **each}


if __name__ == "__main__":
    for old in FOLDER.glob("*.1"):
        old.unlink()
    for file, content in pages().items():
        (FOLDER / file).write_text(content, encoding="ascii")
