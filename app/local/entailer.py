"""The entailment model. Importing this module imports torch."""

from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Encoding
from transformers import AutoModelForSequenceClassification

from app.local import int8
from app.local.deberta import PackedDeberta, fits
from app.local.pretrained import open_model, padded
from app.local.vectors import Pair, Relation

MAX_TOKENS = 256
_SAMPLE = (
    (
        "A hash table maps keys to buckets, so a lookup takes O(1) time on average. If two keys collide, "
        "they are chained; when the load factor passes 0.75, the table doubles.",
        "A lookup does not have to visit all n entries.",
    ),
    ("进程有独立的地址空间；同一进程的线程共享内存，所以切换更快，但是需要加锁。", "线程之间不共享内存"),
    ("the water gets hot and turns into steam", "Water evaporates faster when it is heated."),
    ("答：1. 成本低\n2. 速度快，用 Redis 做缓存", "速度快"),
    ("Why does a ball fall? Because of gravity.", "地球对球有引力。"),
    ("No", "x = (a + b) / 2"),
)
"""Pairs of the kinds that it will meet, from which the 8-bit layers take their scales."""


class Entailer:
    """Says whether the first text of a pair implies the second, contradicts it, or does neither."""

    def __init__(self, name: str, *, exact: bool = False) -> None:
        model, self._tokenizer = open_model(AutoModelForSequenceClassification, name, MAX_TOKENS)
        labels = {label.lower(): at for at, label in model.config.id2label.items()}
        if not labels.keys() >= set(Relation._fields):
            raise ValueError(f"its labels are not {', '.join(Relation._fields)}")
        self._order = [labels[label] for label in Relation._fields]
        self._model: Any = PackedDeberta(model) if fits(model.config) else model.float()
        if isinstance(self._model, PackedDeberta) and int8.supported() and not exact:
            self._model.quantise([self._tokenizer.encode(*pair).ids for pair in _SAMPLE])

    @torch.inference_mode()
    def __call__(self, pairs: Sequence[Pair]) -> list[Relation]:
        logits = self._logits([self._tokenizer.encode(*pair) for pair in pairs])
        return [Relation(*row) for row in logits[:, self._order].softmax(1).tolist()]

    def _logits(self, batch: list[Encoding]) -> torch.Tensor:
        ids = [pair.ids for pair in batch]
        if isinstance(self._model, PackedDeberta):
            return self._model(ids)
        inputs = {
            "input_ids": padded(ids, self._model.config.pad_token_id or 0),
            "attention_mask": padded([pair.attention_mask for pair in batch]),
        }
        if getattr(self._model.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = padded([pair.type_ids for pair in batch])
        logits: torch.Tensor = self._model(**{key: torch.tensor(rows) for key, rows in inputs.items()}).logits
        return logits
