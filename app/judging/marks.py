"""A verdict from overall marks of 1 to 5, one from each judge."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from app.judging.feedback import in_language
from app.judging.judge import Finding
from app.judging.merging import with_spread
from app.judging.phrases import say
from app.judging.policy import Scale
from app.judging.question import Case
from app.judging.scoring import point_verdict
from app.judging.verdict import Calculation, Flag, Verdict, percent_of

LOW, HIGH = 1, 5
SCALE = Scale(LOW, HIGH)


class Mark(NamedTuple):
    value: float
    quote: str
    reason: str
    advice: str


def unfounded(case: Case, reason: str) -> Mark:
    """What is left of a mark whose quotation is not in the answer."""
    return Mark(LOW, "", say(case.language, "not_found", reason=reason), "")


def verdict_of(
    case: Case,
    marks: Sequence[Mark],
    flags: Iterable[Flag],
    basis: Literal["logprobs", "samples", "stated"] | None = None,
) -> Verdict:
    """The mean, explained by the judge who came nearest to it from above."""
    values = [round(mark.value, 6) for mark in marks]
    score = fmean(values)
    speaker = min(marks, key=lambda mark: (mark.value < score - 1e-6, abs(mark.value - score)))
    overall = Finding("overall", round((score - LOW) / (HIGH - LOW), 6), speaker.quote, speaker.reason)
    verdict = Verdict(
        score=round(score, 4),
        min_score=LOW,
        max_score=HIGH,
        percent=percent_of(score, HIGH, LOW),
        analysis=(point_verdict(overall, HIGH - LOW, listed=False),) if speaker.quote else (),
        dimensions=dict.fromkeys(("coverage", "correctness", "depth")),
        reasoning=speaker.reason,
        feedback=in_language(speaker.advice, case.language)
        or say(case.language, "improve" if score < HIGH else "complete"),
        flags=frozenset(flags),
        calculation=Calculation(formula="mean(marks)", values={"marks": values}, basis=basis),
    )
    return with_spread(verdict, values)
