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
        ids = torch.tensor(padded([text.ids for text in batch], self._model.config.pad_token_id or 0))
        mask = torch.tensor(padded([text.attention_mask for text in batch]))
        layers = self._model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        # The last layer is trained for its mean. Those before it keep more of what each token says.
        lasts, tokens = layers[-1].numpy(), torch.stack(layers[-4:-1]).mean(0).numpy()
        return [
            Encoded(last[: len(text)].sum(0), own[: len(text)][np.logical_not(text.special_tokens_mask)])
            for text, last, own in zip(batch, lasts, tokens, strict=True)
        ]
