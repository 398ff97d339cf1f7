"""Reading a file in which each row has one text to be matched."""

from pathlib import Path

from simtool.errors import SimtoolError
from simtool.formats.columns import describe
from simtool.formats.options import ReadOptions
from simtool.formats.rows import Rows, read_texts


def read_column(path: Path, options: ReadOptions, flag: str) -> Rows:
    """Lines, or a table whose text is beyond doubt or is the one of `options.columns`, given with `flag`."""
    if "," in (options.columns or ""):
        raise SimtoolError(f"{flag} {options.columns} must name one column.")
    rows = read_texts([path], options, scored=True)
    try:
        layout = rows.layout
    except SimtoolError as error:
        raise SimtoolError(str(error).replace("--columns 1,2", f"{flag} 1").replace("--columns", flag)) from None
    if layout and len(layout.texts) > 1:
        raise SimtoolError(
            f"{layout.source}: the columns {describe(layout.texts, layout.names)} all hold text. "
            f"Name the one to match, as in {flag} {layout.texts[0] + 1}."
        )
    return rows


def check_one_stdin(*paths: Path | None) -> None:
    if sum(str(path) == "-" for path in paths) > 1:
        raise SimtoolError("stdin can stand for only one of the inputs. Name a file for the other.")
