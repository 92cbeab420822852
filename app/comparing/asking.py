"""Putting two answers before a model."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from app.comparing.contest import Contest
from app.errors import JudgeError
from app.judging.llm import Llm
from app.judging.once import digest
from app.judging.prompts import Prompts
from app.judging.question import Language
from app.judging.replies import Words
from app.providers.prompt import Prompt
from app.providers.structured import Reply
from app.providers.trail import Trail

T = TypeVar("T")
Tagged = Sequence[tuple[str, str]]
"""Texts, each after the name of its tag."""


class PairReply(Reply):
    analysis: Words
    winner: Literal["A", "B", "tie"]


@dataclass(frozen=True)
class Sitting:
    """One contest before one judge."""

    llm: Llm
    contest: Contest
    language: Language
    trail: Trail

    def prompt(self, step: str, texts: Tagged = ()) -> Prompt:
        return self.llm.prompt(step, self.language, **_values(self.contest, texts))


def side_by_side(contest: Contest, a: int, b: int) -> Tagged:
    return [("answer-a", contest.answers[a]), ("answer-b", contest.answers[b])]


def plain_prompt(prompts: Prompts, contest: Contest, language: Language, a: int, b: int) -> Prompt:
    """The prompt of `vanilla`, with nothing of the crowd in it."""
    return prompts.render("compare", language, **_values(contest, side_by_side(contest, a, b)))


async def each_or_failure(work: Iterable[Awaitable[T]]) -> list[T | JudgeError]:
    """Run side by side, for calls that a verdict can do without."""
    results: list[T | JudgeError] = []
    for result in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(result, BaseException) and not isinstance(result, JudgeError):
            raise result
        results.append(result)
    return results


def _values(contest: Contest, texts: Tagged) -> dict[str, Any]:
    terms = {"question": contest.question, "criteria": contest.criteria, "transcript": contest.transcript}
    return terms | {"texts": texts, "mark": _mark([text for _, text in texts])}


def _mark(texts: list[str]) -> str:
    """One ending for all the tags, found in none of the texts.

    With a mark for each text, an answer whose writer had seen the other could carry the other's real tags.
    """
    mark, everything = digest(texts), "\n".join(texts).lower()
    while mark[:6] in everything:
        mark = digest(mark)
    return mark[:6]
