"""The question's side of the work, which is the same for every answer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.local.passages import Text
from app.local.tokens import Wanted, sampled, tokens_of

_MOST_POINT_TOKENS = 128


@dataclass(frozen=True)
class Point:
    text: Text
    wanted: Wanted
    """What it adds to the question."""
    own: Wanted
    """What it adds to the question and to the other points."""


@dataclass(frozen=True)
class Sheet:
    question: Text
    reference: Text
    points: tuple[Point, ...]
    pitfalls: tuple[Point, ...]
    wanted: Wanted
    """What the reference adds to the question."""
    common: frozenset[str]
    """The terms that tell no point from another: the question's, and those that points share."""

    @classmethod
    def of(cls, question: Text, reference: Text, points: Sequence[Text], pitfalls: Sequence[Text]) -> "Sheet":
        asked = sampled(tokens_of(question))
        tokens = [sampled(tokens_of(text), _MOST_POINT_TOKENS) for text in (*points, *pitfalls)]

        def point(at: int, text: Text) -> Point:
            others = np.concatenate([asked, *tokens[: min(at, len(points))], *tokens[at + 1 : len(points)]])
            return Point(text, Wanted.beyond(tokens[at], asked), Wanted.beyond(tokens[at], others))

        made = tuple(point(at, text) for at, text in enumerate((*points, *pitfalls)))
        counts = Counter(term for text in points for term in text.all_terms)
        return cls(
            question,
            reference,
            made[: len(points)],
            made[len(points) :],
            Wanted.beyond(sampled(tokens_of(reference)), asked),
            question.all_terms | {term for term, count in counts.items() if count > 1},
        )
