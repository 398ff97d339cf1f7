"""Removes the rows that repeat an earlier row, or a row of another file."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from simtool.errors import SimtoolError
from simtool.formats.joined import JoinedWriter
from simtool.formats.layout import Layout
from simtool.formats.output import RowWriter
from simtool.formats.rows import Batch, Rows
from simtool.formats.safe import whole_file
from simtool.matching.thresholds import DEDUPE_THRESHOLD
from simtool.matching.twins import Twins
from simtool.scoring.scorer import Scorer


class Duplicate(NamedTuple):
    row: int  # from 0
    twin: int  # among the texts, or among those that they were checked against
    score: float


def find_duplicates(
    texts: Sequence[str],
    scorer: Scorer,
    threshold: float = DEDUPE_THRESHOLD,
    *,
    against: Sequence[str] | None = None,
    threads: int | None = None,
) -> list[Duplicate]:
    """The texts that match an earlier text that is kept; or, given `against`, those that match one of its texts."""
    twins = Twins(scorer, threshold, grow=against is None, threads=threads)
    twins.remember([against or []])
    found, scores = twins.check([texts])
    rows = np.flatnonzero(found >= 0)
    return list(map(Duplicate, rows.tolist(), found[rows].tolist(), scores[rows].tolist()))


def _references(against: Rows, layout: Layout) -> Iterator[tuple[Batch, list[list[str]]]]:
    """The other file's texts in the shape of the input's. A single text is looked for in each of its text columns."""
    for batch in against:
        if against.layout:
            against.layout.require_same(batch.layout)
        if len(layout.texts) == 1:
            yield from ((batch, [texts]) for texts in batch.texts)
        elif len(layout.texts) == len(batch.texts):
            yield batch, batch.texts
        else:
            raise SimtoolError(
                f"{layout.source} has {len(layout.texts)} text columns and {batch.layout.source} has "
                f"{len(batch.texts)}. Pick one with --columns, or as many with --against-columns."
            )


def dedupe_rows(
    rows: Rows,
    scorer: Scorer,
    out: BinaryIO,
    *,
    threshold: float = DEDUPE_THRESHOLD,
    against: Rows | None = None,
    dropped: Path | None = None,
    threads: int | None = None,
) -> None:
    """Write the rows that are kept as soon as they are read. `dropped` gets the others, with their twins and scores."""
    twins = Twins(scorer, threshold, grow=against is None, threads=threads)
    if against and not against.layout:
        raise SimtoolError("the --against file has no rows, so no leak could be found. Check the file.")
    with ExitStack() as stack:
        stream = stack.enter_context(whole_file(dropped)) if dropped else None
        if not (layout := rows.layout):
            rows.report_skipped()
            return
        report = stream and JoinedWriter(stream, layout, (against or rows).layout or layout, "twin")
        spelled: list[str | None] = []  # for the report, each row that can be a twin
        for batch, texts in _references(against, layout) if against else ():
            twins.remember(texts)
            if report:
                spelled += [report.spell_match(batch, row) for row in range(len(batch))]
        writer = RowWriter(out, layout)
        for batch in rows:
            layout.require_same(batch.layout)
            found, scores = (values.tolist() for values in twins.check(batch.texts))
            writer.write(batch.take(row for row, twin in enumerate(found) if twin < 0))
            if report:
                spelled += [report.spell_match(batch, row) if twin < 0 else None for row, twin in enumerate(found)]
                report.write(
                    report.line(batch, row, spelled[twin], scores[row]) for row, twin in enumerate(found) if twin >= 0
                )
