"""How alike two answers to one question are, from their text alone."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from app.calibrating.answers import tokens

Floats = NDArray[np.float64]
Cut = Callable[[str], set[str]]

_STEM = 5
_SLOTS = 2**18
# Repeating the question says little about an answer.
_ASKED_WEIGHT = 0.5


def stems(text: str) -> set[str]:
    return {token[:_STEM] for token in tokens(text)}


def pieces(text: str) -> set[str]:
    """Runs of letters, which survive misspelling, and pairs of neighbours, which keep some word order."""
    found = tokens(text)
    runs = {
        f" {token} "[at : at + size]
        for token in found
        for size in (3, 4)
        for at in range(len(token) + 3 - size)
    }
    return runs | {f"{left[:_STEM]}|{right[:_STEM]}" for left, right in pairwise(found)}


class Likeness:
    """Cosines to some texts. None depends on a third text, so one can be taken away without a trace."""

    def __init__(self, cut: Cut, question: str, texts: Sequence[str]) -> None:
        self._cut, self._asked = cut, cut(question)
        self._vectors = [self._vector(text) for text in texts]

    def to(self, text: str) -> Floats:
        return self._cosines([self._vector(text)]).ravel()

    def among(self) -> Floats:
        return self._cosines(self._vectors)

    def _vector(self, text: str) -> tuple[NDArray[np.int32], Floats]:
        weights = {
            crc32(term.encode()) % _SLOTS: _ASKED_WEIGHT if term in self._asked else 1.0
            for term in sorted(self._cut(text)) or [""]
        }
        values = np.fromiter(weights.values(), float)
        return np.fromiter(weights, np.int32), values / np.linalg.norm(values)

    def _cosines(self, vectors: Sequence[tuple[NDArray[np.int32], Floats]]) -> Floats:
        slots, values = (np.concatenate(column) for column in zip(*self._vectors, strict=True))
        starts = np.cumsum([0, *(len(own) for own, _ in self._vectors[:-1])])
        used, places = np.unique(slots, return_inverse=True)
        rows = []
        for own, weights in vectors:
            dense, shared = np.zeros(len(used)), np.isin(own, used, assume_unique=True)
            dense[np.searchsorted(used, own[shared])] = weights[shared]
            rows.append(np.add.reduceat(dense[places] * values, starts))
        return np.array(rows)
