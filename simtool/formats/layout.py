"""The shape of one file's rows."""

from dataclasses import dataclass

from simtool.errors import SimtoolError
from simtool.formats.columns import describe, find_column, plain_name
from simtool.formats.options import Format


@dataclass(frozen=True)
class Layout:
    source: str  # the file's name in messages
    format: Format
    separator: str
    width: int
    texts: tuple[int, ...]  # columns count from 0
    label: int | None = None  # where the header or --columns names it
    names: tuple[str, ...] | None = None  # the header's fields, or the keys of the first JSON object
    header: str | None = None  # as it was read

    @property
    def separator_name(self) -> str:
        return {"\t": "tab", ",": "comma", ";": "semicolon"}.get(self.separator, f"'{self.separator}'")

    def find(self, column: str, flag: str) -> int:
        """The index of the column that a flag gave by name or by number."""
        try:
            return find_column(column, self.names, self.width, flag)
        except SimtoolError as error:
            raise SimtoolError(f"{self.source}: {error}") from None

    def _summary(self) -> str:
        kind = {Format.jsonl: "JSON Lines", Format.lines: "plain lines"}.get(
            self.format, f"{self.separator_name}-separated"
        )
        return f"{kind}, columns {describe(range(self.width), self.names)}, texts in {describe(self.texts, None)}"

    def require_same(self, other: "Layout") -> None:
        """Fail unless the rows of both can stand in one file."""
        ours, theirs = self.names or (), other.names or ()
        if (self.format, self.separator) != (other.format, other.separator):
            same = False
        elif self.format is Format.jsonl:
            same = [ours[i] for i in self.texts] == [theirs[i] for i in other.texts]
        else:
            same = (self.width, self.texts) == (other.width, other.texts) and all(
                plain_name(one) == plain_name(two) for one, two in zip(ours, theirs, strict=False)
            )
        if not same:
            raise SimtoolError(
                f"{other.source} ({other._summary()}) cannot follow {self.source} ({self._summary()}) "
                "in one output. Run each file by itself, or give them the same columns."
            )
