"""Pretrained encoders, from Hugging Face or from a local folder. No code of theirs is ever run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from simtool.errors import SimtoolError


@contextmanager
def fetching(name: str) -> Iterator[None]:
    """Keeps the library quiet, and turns its failures into one message."""
    from huggingface_hub.utils import logging as hub_logging
    from transformers.utils import logging

    hub_logging.set_verbosity_error()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise SimtoolError(
            f"cannot load the encoder '{name}': {cause} Give a Hugging Face name, or a folder that holds one."
        ) from error


def load_encoder(name: str) -> Any:
    from transformers import AutoModel

    with fetching(name):
        return AutoModel.from_pretrained(name, trust_remote_code=False, weights_only=True).float()


def input_vectors(name: str, tokens: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The tokens that the encoder knows, and for each the mean input embedding of its pieces."""
    from transformers import AutoTokenizer

    with fetching(name):
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    table = load_encoder(name).get_input_embeddings().weight.detach().numpy()
    pieces = tokenizer(list(tokens), add_special_tokens=False)["input_ids"]
    known = {token: ids for token, ids in zip(tokens, pieces, strict=True) if ids and tokenizer.unk_token_id not in ids}
    return list(known), np.array([table[ids].mean(0) for ids in known.values()]).reshape(-1, table.shape[1])
