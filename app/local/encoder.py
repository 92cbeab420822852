"""The sentence embedding model. Importing this module imports torch."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel

from app.local.pretrained import open_model, padded
from app.local.vectors import Encoded

_MAX_TOKENS = 128


class Encoder:
    """A mean-pooled sentence encoder, which also gives the vector of each token."""

    def __init__(self, name: str) -> None:
        self._model, self._tokenizer = open_model(AutoModel, name, _MAX_TOKENS, dtype=torch.float32)

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str]) -> list[Encoded]:
        batch = [self._tokenizer.encode(text) for text in texts]
        states = self._model(
            input_ids=torch.tensor(
                padded([text.ids for text in batch], self._model.config.pad_token_id or 0)
            ),
            attention_mask=torch.tensor(padded([text.attention_mask for text in batch])),
        ).last_hidden_state.numpy()
        encoded = []
        for state, text in zip(states, batch, strict=True):
            state, spans = state[: len(text)], np.array(text.offsets)
            words = spans[:, 0] < spans[:, 1]
            encoded.append(Encoded(state.sum(0), state[words], spans[words]))
        return encoded
