"""Matching texts token by token, in the way of BERTScore (arXiv 1904.09675), less what is given away."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from app.local.passages import Text
from app.local.vectors import Floats, unit

_MOST_TOKENS = 256
"""A longer text on the question's side is sampled evenly, so that the work grows with the answer alone."""


def tokens_of(text: Text, chosen: Iterable[int] | None = None) -> Floats:
    """A vector of length 1 for each token of the chosen sentences."""
    parts = text.encoded if chosen is None else [text.encoded[at] for at in chosen]
    return unit(np.concatenate([part.tokens if len(part.tokens) else part.total[None] for part in parts]))


def sampled(tokens: Floats, most: int = _MOST_TOKENS) -> Floats:
    return tokens if len(tokens) <= most else tokens[np.linspace(0, len(tokens) - 1, most).astype(int)]


@dataclass(frozen=True)
class Wanted:
    """Tokens to look for, and how near each comes to one that was given away."""

    tokens: Floats
    given: Floats

    @classmethod
    def beyond(cls, tokens: Floats, given: Floats) -> "Wanted":
        return cls(tokens, (tokens @ given.T).max(1))

    def recall(self, found: Floats) -> float:
        """How near the tokens come to those found. The newer a token is, the more it counts."""
        weights = np.maximum(1 - self.given, 0.02) ** 2
        return float((self.tokens @ found.T).max(1) @ weights / weights.sum())

    def gain(self, found: Floats) -> float:
        """The share of the way from what was given to the tokens themselves that those found go."""
        gained = np.maximum((self.tokens @ found.T).max(1) - self.given, 0)
        return float(gained.mean() / max(1 - self.given.mean(), 0.05))
