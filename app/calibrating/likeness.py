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
        slots, values = zip(*map(self._vector, texts), strict=True)
        # The texts' terms lie end to end, each as its place among the slots that any of them uses.
        self._used, places = np.unique(np.concatenate(slots), return_inverse=True)
        self._places, self._values = places.astype(np.int32), np.concatenate(values)
        self._edges = np.cumsum([0, *map(len, slots)])

    def to(self, text: str) -> Floats:
        slots, values = self._vector(text)
        places = np.searchsorted(self._used, slots).clip(max=len(self._used) - 1)
        shared = self._used[places] == slots
        return self._cosines(places[shared], values[shared])

    def among(self) -> Floats:
        return np.array(
            [self._cosines(self._places[a:b], self._values[a:b]) for a, b in pairwise(self._edges)]
        )

    def _vector(self, text: str) -> tuple[NDArray[np.int32], Floats]:
        weights = {
            crc32(term.encode()) % _SLOTS: _ASKED_WEIGHT if term in self._asked else 1.0
            for term in sorted(self._cut(text)) or [""]
        }
        values = np.fromiter(weights.values(), float)
        return np.fromiter(weights, np.int32), values / np.linalg.norm(values)

    def _cosines(self, places: NDArray[np.integer], values: Floats) -> Floats:
        dense = np.zeros(len(self._used))
        dense[places] = values
        return np.add.reduceat(dense[self._places] * self._values, self._edges[:-1])
