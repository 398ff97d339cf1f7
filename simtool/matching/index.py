"""A corpus's shortlist, kept in a file between runs."""

import hashlib
from pathlib import Path

import numpy as np

from simtool.formats.index import read_index, write_index
from simtool.matching.shortlist import Cells, Shortlist, embed
from simtool.scoring.scorer import Scorer
from simtool.terminal import log


def _fits(arrays: list[np.ndarray], texts: int, width: int) -> bool:
    """FAISS would read out of bounds if the arrays did not agree."""
    match arrays:
        case [vectors]:
            return vectors.shape == (texts, width) and vectors.dtype == np.int8
        case [vectors, centroids, members] if centroids.shape[1:] == (width,) and members.shape == (texts,):
            return _fits([vectors], texts, width) and bool(((members >= 0) & (members < len(centroids))).all())
    return False


def open_shortlist(folded: list[str], model: Scorer, path: Path | None, probes: int, threads: int | None) -> Shortlist:
    """The shortlist of some texts. The file is used if this model made it from these texts, or else made anew."""
    if path is None:
        return Shortlist(embed(model, folded), probes, threads)
    source = hashlib.sha256("\n".join([model.fingerprint, *folded]).encode()).hexdigest()
    saved = read_index(path, source)
    if saved and _fits(saved, len(folded), embed(model, []).shape[1]):
        return Shortlist(saved[0], probes, threads, Cells(*saved[1:]) if saved[1:] else None)
    if path.is_file() and path.stat().st_size:
        log.info("%s is damaged, or was made from other texts or by another model. Building it again.", path)
    shortlist = Shortlist(embed(model, folded), probes, threads)
    write_index(path, source, [shortlist.vectors, *(shortlist.cells or ())])
    return shortlist
