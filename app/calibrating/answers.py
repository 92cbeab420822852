"""A judged answer, as the statistics see it."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from app.judging.once import digest
from app.judging.question import Frozen, Question

_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+|[*&+=<>\[\]]")
READ_CHARACTERS = 3000
"""Likeness is taken from this much of a text, which bounds its cost."""


class Wording(Frozen):
    """A question's words, and those of its reference and key points."""

    asked: str
    expected: str

    @classmethod
    def of(cls, question: Question) -> "Wording":
        expected = "\n".join([question.reference or "", *(point.text for point in question.key_points)])
        return cls(asked=question.text[:READ_CHARACTERS], expected=expected[:READ_CHARACTERS])


class Judged(Frozen):
    question: str
    """A `question_key`."""
    answer: str
    percent: float
    figures: dict[str, float]
    by_rule: bool = False
    """No model read it: it was empty, or skipped as off topic."""

    @classmethod
    def of(cls, question: Question, answer: str, percent: float, verdict: Mapping[str, Any]) -> "Judged":
        """`verdict` is a `Verdict`'s fields, of which only the figures are needed."""
        return cls(
            question=question_key(question),
            answer=answer[:READ_CHARACTERS],
            percent=percent,
            figures=_figures(verdict),
            by_rule=not {"no_answer", "off_topic"}.isdisjoint(verdict["flags"]),
        )


class Example(Judged):
    """A judged answer with its human score."""

    human: float
    random: bool = True
    """Whether it was labelled without regard to how its score looked."""


def question_key(question: Question) -> str:
    """Knows a question by its content, in the bank or inline, whatever its spacing and letter case."""
    texts = (question.text, question.reference or "", *(point.text for point in question.key_points))
    return digest(["".join(_plain(text).split()) for text in texts])[:16]


def tokens(text: str) -> list[str]:
    """Words, Chinese characters and the operators that can be a whole answer."""
    return _TOKEN.findall(_plain(text))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _figures(verdict: Mapping[str, Any]) -> dict[str, float]:
    """Whatever the judge measured, under the names that it chose."""
    figures = {
        f"{group}.{name}": value
        for group in ("dimensions", "signals")
        for name, value in verdict[group].items()
        if value is not None
    }
    # A calibration sets `needs_review` itself, so the stored flag is not what it will be shown.
    figures |= {f"flags.{flag}": 1 for flag in verdict["flags"] if flag != "needs_review"}
    if credits := [point["credit"] for point in verdict["analysis"]]:
        figures |= {"credit.best": max(credits), "credit.worst": min(credits)}
    return figures | {"errors": len(verdict["error_analysis"])}
