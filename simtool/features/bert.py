"""Inputs of `bert`: both texts in one sequence, in the encoder's own tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from tokenizers import Tokenizer

from simtool.errors import SimtoolError
from simtool.features.base import Arrays, Encoded, Features, Material, State
from simtool.features.ragged import Ragged
from simtool.features.settings import Settings, number
from simtool.features.vocabulary import checksum

_SPARE = 1000  # an unknown word borrows one of the vocabulary's last rows, chosen by hash: its rarest tokens


@dataclass(frozen=True)
class BertSettings(Settings):
    epochs: int = 3
    batch: int = 32
    rate: float = 3e-5
    schedule: str = "one-cycle"
    weight_decay: float = 0.01
    encoder: str = "google-bert/bert-base-chinese"  # a Hugging Face name or a local folder
    layers: int = number(0, 0, 1000)  # keep only the first ones; 0 keeps all


class BertFeatures(Features[BertSettings]):
    SETTINGS = BertSettings
    LANGUAGES = ("zh", "zh-lo")
    AXES: ClassVar = dict.fromkeys(("ids", "segments", "mask"), ("pairs", "length"))

    def __init__(self, settings: BertSettings, state: State) -> None:
        super().__init__(settings, state)
        self._tokenizer = Tokenizer.from_str(state["tokenizer"])
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # The frame around a pair, such as [CLS] … [SEP] … [SEP], read off a pair of one token a side.
        frame = self._tokenizer.encode("a", "a")
        first, second = (frame.sequence_ids.index(side) for side in (0, 1))
        self._frame = [
            np.array(ids) for ids in (frame.ids[:first], frame.ids[first + 1 : second], frame.ids[second + 1 :])
        ]
        self._second_segment = frame.type_ids[second]
        self._frame_length = len(frame.ids) - 2
        self._tokenizer.encode_special_tokens = True  # a "[SEP]" in a text is text

    @classmethod
    def learn(cls, settings: BertSettings, material: Material) -> State:
        if material.previous is not None:
            return material.previous
        from transformers import AutoConfig, AutoTokenizer

        from simtool.words.hub import fetching

        with fetching(settings.encoder):
            config = AutoConfig.from_pretrained(settings.encoder, trust_remote_code=False)
            tokenizer = AutoTokenizer.from_pretrained(settings.encoder, trust_remote_code=False)
        if settings.layers > config.num_hidden_layers:
            raise SimtoolError(f"layers={settings.layers}: {settings.encoder} has only {config.num_hidden_layers}.")
        config.num_hidden_layers = settings.layers or config.num_hidden_layers
        return {
            "tokenizer": tokenizer.backend_tokenizer.to_str(),
            "unknown": tokenizer.unk_token_id,
            "config": {key: value for key, value in config.to_diff_dict().items() if key != "auto_map"},
            # RoBERTa and its kin start counting positions at 2
            "limit": min(tokenizer.model_max_length, config.max_position_embeddings - 2),
        }

    def encode(self, texts: Sequence[str]) -> Encoded:
        ids = [found.ids for found in self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]
        unknown, size = self.state["unknown"], self._tokenizer.get_vocab_size(with_added_tokens=False)
        for row in [row for row, found in enumerate(ids) if unknown in found]:
            spans = self._tokenizer.encode(texts[row], add_special_tokens=False).offsets
            ids[row] = [
                size - 1 - checksum(texts[row][start:end]) % min(_SPARE, size // 2) if token == unknown else token
                for token, (start, end) in zip(ids[row], spans, strict=True)
            ]
        ragged = Ragged.of(ids)
        return Encoded(texts, ragged.lengths + 2, {"ids": ragged})

    def too_long(self, encoded: Encoded, a: np.ndarray, b: np.ndarray) -> dict[int, str]:
        lengths, limit = encoded.parts["ids"].lengths, self.state["limit"]
        total = lengths[a] + lengths[b] + self._frame_length
        return {
            row: f"the pair has {total[row]} tokens and this encoder reads {limit}. Shorten it, or use another model"
            for row in np.flatnonzero(total > limit).tolist()
        }

    def collate(self, encoded: Encoded, a: np.ndarray, b: np.ndarray) -> Arrays:
        ragged = encoded.parts["ids"]
        before, between, after = (np.tile(ids + 1, (len(a), 1)).astype(np.int64) for ids in self._frame)
        first, second = ((ragged.padded(rows) + 1) for rows in (a, b))
        for block, rows in ((first, a), (second, b)):
            block[np.arange(block.shape[1]) >= ragged.lengths[rows, None]] = 0
        blocks = np.concatenate([before, first, between, second, after], 1)  # ids + 1, with gaps of 0
        lengths = (blocks > 0).sum(1, keepdims=True)
        steps = np.arange(lengths.max())
        mask = steps < lengths
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = blocks[blocks > 0] - 1
        is_second = steps >= ragged.lengths[a, None] + before.shape[1] + between.shape[1]
        return {"ids": ids, "segments": (is_second & mask) * np.int64(self._second_segment), "mask": mask}

    def tokens(self, text: str) -> list[tuple[str, bool]]:
        found = self._tokenizer.encode(text, add_special_tokens=False)
        return [
            (text[start:end], token != self.state["unknown"])
            for token, (start, end) in zip(found.ids, found.offsets, strict=True)
        ]

    def tables(self) -> dict[str, Mapping[str, int]]:
        return {}
