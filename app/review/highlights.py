"""An answer, cut where its quotations begin and end."""

from itertools import pairwise
from typing import Literal, NamedTuple

from app.judgments.schemas import Judgment


class Stretch(NamedTuple):
    text: str
    kind: Literal["error", "evidence"] | None


def highlighted(judgment: Judgment) -> list[Stretch]:
    """A stored quotation is the answer's own words. Where an error lies inside evidence, the error shows."""
    answer = judgment.answer or ""
    errors = _spans(answer, judgment.errors)
    evidence = _spans(
        answer, [point.evidence for point in judgment.analysis if point.evidence and point.credit]
    )
    cuts = sorted({0, len(answer), *(edge for span in errors + evidence for edge in (span.start, span.stop))})
    return [
        Stretch(
            answer[start:end],
            "error" if _covers(errors, start) else "evidence" if _covers(evidence, start) else None,
        )
        for start, end in pairwise(cuts)
    ]


def _spans(answer: str, quotes: list[str]) -> list[range]:
    return [range(at, at + len(quote)) for quote in quotes if (at := answer.find(quote)) >= 0]


def _covers(spans: list[range], at: int) -> bool:
    return any(at in span for span in spans)
