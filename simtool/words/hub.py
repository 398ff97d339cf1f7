"""Pretrained encoders, from Hugging Face or from a local folder. No code of theirs is ever run."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch

from simtool.errors import SimtoolError
from simtool.machine import fast_in_bf16
from simtool.terminal import progress

_BATCHES = 50  # that are sorted by length together
# WordPiece reads a run of over 100 characters as one unknown token. These vowels always start a syllable.
_LAO_RUN = re.compile("([\u0e80-\u0eff]{40,}?)(?=[ເແໂໃໄ])")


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


def sentence_vectors(name: str, texts: Sequence[str], device: torch.device) -> torch.Tensor:
    """A sentence encoder's vectors, of length 1, as float16."""
    from sentence_transformers import SentenceTransformer

    with fetching(name):
        encoder = SentenceTransformer(name, device=str(device), trust_remote_code=False)
    if fast_in_bf16(device.type):
        encoder.bfloat16()
    size, blocks = 2048 if device.type == "cuda" else 128, []
    with progress("encoding", len(texts)) as advance:
        for start in range(0, len(texts), size * _BATCHES):
            block = [_LAO_RUN.sub(r"\1 ", text) for text in texts[start : start + size * _BATCHES]]
            vectors = encoder.encode(block, batch_size=size, convert_to_tensor=True, show_progress_bar=False)
            blocks.append(torch.nn.functional.normalize(vectors.float(), dim=1).half())
            advance(len(block))
    return torch.cat(blocks)


def token_vectors(name: str, tokens: Sequence[str], device: torch.device) -> torch.Tensor:
    """A vector for each token, or zeros if the encoder does not know it.

    A sentence encoder reads the token as a text. Any other gives the mean input embedding of the token's pieces.
    """
    from sentence_transformers.util import is_sentence_transformer_model
    from transformers import AutoTokenizer

    with fetching(name):
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        reads_sentences = is_sentence_transformer_model(name)
    pieces = tokenizer(list(tokens), add_special_tokens=False)["input_ids"]
    if reads_sentences:
        vectors = sentence_vectors(name, tokens, device).float().cpu()
    else:
        table = load_encoder(name).get_input_embeddings().weight.detach()
        vectors = torch.stack([table[ids or [0]].mean(0) for ids in pieces])
    return vectors * torch.tensor([[bool(ids) and tokenizer.unk_token_id not in ids] for ids in pieces])
