"""What the two models give: embeddings, and the relation between a pair of texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Pair = tuple[str, str]
"""A premise and a hypothesis."""


class Relation(NamedTuple):
    """Three probabilities that add up to 1."""

    entailment: float
    neutral: float
    contradiction: float


class Encoded(NamedTuple):
    total: Floats
    """The sum over all tokens. It points where their mean does, and sums of pieces add up to the whole."""
    tokens: Floats


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def direction(pieces: Sequence[Encoded]) -> Floats:
    """The embedding, of length 1, of the text that these pieces make up."""
    return unit(np.sum([piece.total for piece in pieces], axis=0))
