"""Settling a file's layout from its opening: titles, a header and the first row of data.

Nothing after the first row has a say, so that a file and a slow pipe are read alike.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice

from simtool.errors import SimtoolError
from simtool.formats.columns import choose_columns, is_header, is_number
from simtool.formats.layout import Layout
from simtool.formats.options import Format, ReadOptions
from simtool.formats.records import as_text, parse_object, quoted_record
from simtool.formats.streams import Block

_MAX_TITLES = 5
_SEPARATORS = {None: ("\t", "||", ",", ";"), Format.tsv: ("\t",), Format.csv: (",", ";")}


@dataclass(frozen=True)
class _Row:
    separator: str
    fields: list[str]
    start: int  # indices into the lines at hand
    end: int

    @property
    def format(self) -> Format:
        return Format.csv if self.separator in ",;" else Format.tsv


class Opening:
    """Reads no further than it must to settle a layout, and then hands on the lines that remain."""

    def __init__(
        self,
        source: str,
        blocks: Iterator[Block],
        options: ReadOptions,
        pairs: bool,
        refuse: Callable[[str, str], None],
    ) -> None:
        self.source, self.options, self.pairs = source, options, pairs
        self._blocks, self._refuse = blocks, refuse
        self._head = Block(1, [], {})
        self._next = 0  # the first line of the head that is not used up
        self._top = 0  # and the first that could be a title
        self._sure = False  # that no header is still to come

    def settle(self) -> Layout | None:
        """The layout, or None if there are no rows."""
        while self._skip_empty(forget=True):
            self._top = self._next
            found = self._head.faults.get(self._head.start + self._next) or self._layout()
            if isinstance(found, Layout):
                return found
            self._refuse(self._where(self._next), found)
            self._next += 1
        return None

    def remainder(self) -> Iterator[Block]:
        yield self._head.after(self._next)
        # The lines that a pipe has sent are answered by now, and may yet turn out to be titles.
        while not self._sure and len(self._opening_lines()) <= _MAX_TITLES and (block := next(self._blocks, None)):
            self._head += block
            if header := self._find_header():
                problem = "a header follows a title that was read as a row. Remove the title, or add --header."
                raise self._error(header.start, problem)
            yield block
        yield from self._blocks

    def _where(self, index: int) -> str:
        return f"{self.source}, line {self._head.start + index}"

    def _error(self, index: int, message: str) -> SimtoolError:
        return SimtoolError(f"{self._where(index)}: {message}")

    def _read_more(self) -> bool:
        block = next(self._blocks, None)
        if block:
            self._head += block
        return block is not None

    def _filled(self, start: int) -> Iterator[int]:
        """The lines at hand that are not empty."""
        head, padding = self._head, " \t\u3000\xa0" + ",;" * self.pairs
        return (
            i
            for i in range(start, len(head.lines))
            if head.lines[i].strip(padding).strip() or head.start + i in head.faults
        )

    def _opening_lines(self) -> list[int]:
        """Those of the lines at hand that could be titles or a header."""
        return list(islice(self._filled(self._top), _MAX_TITLES + 1))

    def _skip_empty(self, forget: bool = False) -> bool:
        while (index := next(self._filled(self._next), None)) is None:
            if forget:
                self._head, self._next = self._head.after(len(self._head.lines)), 0
            if not self._read_more():
                return False
        self._next = index
        return True

    def _cut(self, index: int, separator: str, wait: bool = False) -> _Row | None:
        if separator not in ",;":
            return _Row(separator, self._head.lines[index].split(separator), index, index + 1)
        while True:
            fields, end = quoted_record(self._head.lines, index, separator)
            if fields is not None:
                return _Row(separator, fields, index, end)
            if not (wait and end > len(self._head.lines) and self._read_more()):
                return None

    def _readings(self, index: int, wait: bool = False) -> list[_Row]:
        """The ways to cut a line into several fields. A tab leaves no doubt."""
        rows = []
        for separator in _SEPARATORS[self.options.format]:
            if (row := self._cut(index, separator, wait)) and len(row.fields) > 1:
                if row.format is Format.tsv:
                    return [row]
                rows.append(row)
        return rows

    def _is_lone(self, index: int, separator: str | None = None) -> bool:
        """Whether a line has one field at most that is not empty: with this separator, or else with any."""
        rows = [self._cut(index, separator)] if separator else self._readings(index)
        return all(sum(bool(field.strip()) for field in row.fields) <= 1 for row in rows if row)

    def _below_titles(self) -> list[int]:
        """The opening lines from the first that has several fields."""
        return list(dropwhile(self._is_lone, self._opening_lines()))

    def _find_header(self) -> _Row | None:
        """A row of known names among the lines at hand, with nothing but titles above it."""
        indices = [] if self.options.header is False else self._opening_lines()
        for count, index in enumerate(indices):
            if self._head.start + index in self._head.faults:
                break
            for row in self._readings(index):
                if is_header(row.fields, self.options.columns, self.pairs) and all(
                    self._is_lone(above, row.separator) for above in indices[:count]
                ):
                    return row
            if count and not self._is_lone(indices[count - 1]):
                break  # only the line next to a header may be a title with a comma in it
            if not self.pairs and is_header([self._head.lines[index]], self.options.columns, pairs=False):
                break  # the header of a single column
        return None

    def _wait(self, enough: Callable[[], object]) -> None:
        while not enough() and len(self._opening_lines()) <= _MAX_TITLES and self._read_more():
            pass

    def _first_row(self, index: int) -> _Row | None:
        rows = self._readings(index, wait=True)
        if len(rows) > 1:  # a separator stands outside quotes
            bare = re.sub(r'"[^"]*"', "", self._head.lines[index])
            rows = [row for row in rows if row.separator in bare] or rows
        if len(rows) > 1:  # and it sets a number apart; a decimal comma does too, but gives fewer fields
            rows = [row for row in rows if any(map(is_number, row.fields))]
            rows = [row for row in rows if len(row.fields) == max(len(other.fields) for other in rows)]
            if len(rows) != 1:
                raise self._error(
                    index, "both commas and semicolons could separate the fields. Add a header, or quote the texts."
                )
        return rows[0] if rows else None

    def _layout(self) -> Layout | str:
        """The layout that the next line begins, or why that line is malformed."""
        line, format = self._head.lines[self._next].strip(), self.options.format
        self._sure = format in (Format.lines, Format.jsonl)
        if format is Format.jsonl or (format is None and re.match(r'\{\s*"', line)):
            if value := parse_object(line):
                row = [as_text(item) if not isinstance(item, list | dict) else "0" for item in value.values()]
                self._sure = True
                return self._build(Format.jsonl, "", list(value), row, None)
            if format or "\t" not in line:
                return "the line is not one JSON object. Mend it, or name another --format."
        if format is None and (re.match(r'\[\s*\{\s*"', line) or (self.pairs and line in ("[", "{"))):
            raise self._error(self._next, "this is JSON, but not one object a line. Convert an array with: jq -c '.[]'")
        if format is Format.lines:
            if self.pairs:
                raise SimtoolError("--format lines gives one text a row, and this command needs two. Try tsv or csv.")
            return self._lines_layout()
        if self.options.header:  # the line after a header is not answered before it comes, so waiting is free
            self._wait(lambda: (self._below_titles() if self.pairs else self._opening_lines())[1:])
        elif self.pairs and not self._readings(self._next, wait=True):
            self._wait(self._below_titles)
        if header := self._find_header():
            self._sure = True
            return self._table_layout(header, headed=True)
        return self._pairs_layout() if self.pairs else self._texts_layout()

    def _pairs_layout(self) -> Layout | str:
        below = self._below_titles() if self.options.header and not self._readings(self._next) else []
        if row := self._first_row(below[0] if below else self._next):
            return self._table_layout(row, headed=bool(self.options.header))
        line = self._head.lines[self._next].strip()
        seen = next((f"'{mark}' is not a separator. " for mark in ("|", "，", "；", " ") if mark in line), "")
        return (
            f"the row has one field, and a pair needs two. {seen}Put a tab or a comma between the texts, "
            "and close any quote. If this is a title above a header, add --header."
        )

    def _texts_layout(self) -> Layout | str:
        options, line = self.options, self._head.lines[self._next]
        flagged = options.format or options.header or (options.columns or "1").strip() != "1"
        if (flagged or "\t" in line) and (row := self._first_row(self._next)):
            return self._table_layout(row, headed=bool(options.header))
        headed = is_header([line], options.columns, False) if options.header is None else options.header
        if not (headed or options.format):
            return self._lines_layout()
        row = self._cut(self._next, "\t" if options.format is Format.tsv else ",", wait=True)
        return (
            self._table_layout(row, headed) if row else "a quoted field is not closed. Close it, or try --format lines."
        )

    def _lines_layout(self) -> Layout:
        line = self._head.lines[self._next]
        if not self.options.header:
            return self._build(Format.lines, "\t", None, [line], None)
        layout = self._build(Format.lines, "\t", [line], None, line)
        self._next += 1
        return layout

    def _table_layout(self, row: _Row, headed: bool) -> Layout:
        if not headed:
            return self._build(row.format, row.separator, None, row.fields, None)
        header = "\n".join(self._head.lines[row.start : row.end])
        self._next, first = row.end, None
        while self._skip_empty():  # the first sound row may be needed to tell the texts from the other columns
            first = self._cut(self._next, row.separator, wait=True)
            if first is None or "".join(first.fields).strip() or self._head.start + self._next in self._head.faults:
                break
            self._next, first = first.end, None
        return self._build(row.format, row.separator, row.fields, first.fields if first else None, header)

    def _build(
        self, format: Format, separator: str, names: list[str] | None, row: list[str] | None, header: str | None
    ) -> Layout:
        try:
            texts, label = choose_columns(names, row, self.options.columns, self.pairs)
        except SimtoolError as error:
            raise self._error(self._next - (row is None and header is not None), str(error)) from None
        width = len(names or row or ())
        return Layout(self.source, format, separator, width, texts, label, tuple(names) if names else None, header)
