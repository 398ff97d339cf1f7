"""Cuts texts into the units of `compact`, and gives each unit a code. Equal units, and only they, share a code.

A number or a Latin word is one unit, with a code from its hash. The rest is cut into characters, or into subwords.
"""

import base64
import io
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from simtool.features.ragged import Ragged
from simtool.features.vocabulary import checksum
from simtool.text.numbers import NUMBER, canonical_numbers

KIND_SHIFT = 29  # the bits above tell a character or subword (0) from a Latin word (1) and a number (2)
_MARK = "\ufffc"  # stands for a whole unit while the rest is cut
_WHOLE = re.compile(f"(?=[-+.0-9a-z{_MARK}])(?:[a-z]+|{NUMBER.pattern}|{_MARK})")
_SUBWORD_SAMPLE = 150_000  # texts that subwords are learned from


@lru_cache(maxsize=1 << 14)
def _whole_code(unit: str) -> int:
    return (1 if unit.isalpha() else 2) << KIND_SHIFT | checksum(unit) >> (32 - KIND_SHIFT)


def _marked(texts: Sequence[str]) -> tuple[str, list[str]]:
    """The texts, each ended by a line feed, without spaces and with marks for their whole units; and those units."""
    wholes: list[str] = []

    def mark(match: re.Match[str]) -> str:
        wholes.append(match[0])
        return _MARK

    return _WHOLE.sub(mark, canonical_numbers("\n".join([*texts, ""]))).replace(" ", ""), wholes


class Characters:
    def _cut(self, marked: str) -> Ragged:
        points = np.frombuffer(marked.encode("utf-32-le", "surrogatepass"), np.int32).copy()
        ends = np.flatnonzero(points == 10)
        starts = np.concatenate([[0], ends + 1])[:-1]
        points[ends] = 0
        return Ragged(points, starts, ends - starts)

    def _code(self, unit: str) -> int:
        return ord(unit)

    def _unit(self, code: int) -> str:
        return chr(code)

    def code(self, unit: str) -> int:
        return _whole_code(unit) if _WHOLE.fullmatch(unit) else self._code(unit)

    def codes(self, texts: Sequence[str]) -> Ragged:
        """The codes of each text, with a zero after each."""
        marked, wholes = _marked(texts)
        codes = self._cut(marked)
        codes.values[codes.values == self._code(_MARK)] = list(map(_whole_code, wholes))
        return codes

    def names(self, texts: Sequence[str], codes: Sequence[int]) -> list[str]:
        """The units behind some codes of these texts."""
        wholes = {_whole_code(unit): unit for unit in set(_marked(texts)[1])}
        return [wholes.get(code) or self._unit(code) for code in codes]


class Subwords(Characters):
    def __init__(self, model: str) -> None:
        from sentencepiece import SentencePieceProcessor

        self._pieces = SentencePieceProcessor(model_proto=base64.b64decode(model))

    @staticmethod
    def learn(texts: Sequence[str], size: int) -> str:
        """A SentencePiece model of about `size` subwords, as text."""
        from sentencepiece import SentencePieceTrainer

        lines = _marked(texts[:: 1 + len(texts) // _SUBWORD_SAMPLE])[0].split("\n")
        model = io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=model,
            model_type="bpe",
            vocab_size=max(size, len(set("".join(lines))) + 300),  # 256 go to bytes
            hard_vocab_limit=False,
            character_coverage=0.9999,
            byte_fallback=True,  # so that two unknown characters differ
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            user_defined_symbols=[_MARK],
            max_sentence_length=1 << 14,
            max_sentencepiece_length=12,
            minloglevel=2,
        )
        return base64.b64encode(model.getvalue()).decode()

    def _cut(self, marked: str) -> Ragged:
        lines = marked.encode(errors="replace").decode().replace("▁", "_").split("\n")[:-1]  # ▁ is its space
        pieces = self._pieces.encode(lines, num_threads=1)
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        values = np.fromiter(chain.from_iterable([*line, 0] for line in pieces), np.int32)
        return Ragged(values, (lengths + 1).cumsum() - lengths - 1, lengths)

    def _code(self, unit: str) -> int:
        return self._pieces.piece_to_id(unit)

    def _unit(self, code: int) -> str:
        return self._pieces.id_to_piece(code)
