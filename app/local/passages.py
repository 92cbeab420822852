"""Choosing the words of one text that another is held against."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.judging.quotes import Span
from app.local.sentences import sentences, size
from app.local.terms import terms
from app.local.vectors import Encoded, Floats, direction, unit

_ASKED_WEIGHT = 0.3


def pieces(text: str) -> list[Span]:
    """The sentences, or for a text that has none, one piece all the same."""
    return sentences(text) or [Span(0, min(len(text), 1))]


@dataclass(frozen=True)
class Text:
    """A text as sentences, each with its terms and its embedding."""

    whole: str
    spans: tuple[Span, ...]
    sentences: tuple[str, ...]
    terms: tuple[frozenset[str], ...]
    encoded: tuple[Encoded, ...]
    vectors: Floats
    vector: Floats
    all_terms: frozenset[str]

    @classmethod
    def of(cls, whole: str, spans: Sequence[Span], encoded: Sequence[Encoded]) -> "Text":
        parts = tuple(whole[start:end] for start, end in spans)
        each = tuple(map(terms, parts))
        vectors = unit(np.stack([piece.total for piece in encoded]))
        every = frozenset[str]().union(*each)
        return cls(whole, tuple(spans), parts, each, tuple(encoded), vectors, direction(encoded), every)

    def joined(self, chosen: Sequence[int]) -> str:
        return " ".join(self.sentences[at] for at in sorted(chosen))


def nearest(source: Text, target: Text, asked: frozenset[str], budget: float) -> list[int]:
    """The sentences of `source` that are most like `target`, the best first, as many as fit the budget."""
    weights = {term: _ASKED_WEIGHT if term in asked else 1.0 for term in target.all_terms}
    shared = [sum(weights[term] for term in own & target.all_terms) for own in source.terms]
    likeness = source.vectors @ target.vector + np.array(shared) / (sum(weights.values()) or 1)
    chosen: list[int] = []
    for at in np.argsort(-likeness.round(4), kind="stable").tolist():
        if any(source.sentences[at] == source.sentences[other] for other in chosen):
            continue
        budget -= size(source.sentences[at])
        if chosen and budget < 0:
            break
        chosen.append(at)
    return chosen
