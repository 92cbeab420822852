"""Measurements that stand beside a score. All but similarity follow RAGAS's definitions."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from pydantic import Field

from app.errors import JudgeError
from app.judging import replies, statements
from app.judging.once import digest
from app.judging.panel import Embedder, Panel
from app.judging.question import Case, Frozen, Signal
from app.judging.similarity import cosine
from app.judging.verdict import Verdict
from app.providers.structured import Reply
from app.providers.trail import Trail

STEPS = (*statements.STEPS, "guess_questions")
CALLS: dict[Signal, int] = {"faithfulness": 2, "answer_relevancy": 1, "context_recall": 1}

_GUESSES = 3


class Reading(NamedTuple):
    value: float | None
    why_not: str = ""


_NO_CONTEXTS = Reading(None, "No `contexts` were sent.")


class _Vector(Frozen):
    values: list[float]


class _Guesses(Reply):
    reason: str
    evasive: bool
    questions: list[replies.Words] = Field(max_length=_GUESSES)


def with_readings(verdict: Verdict, readings: Mapping[str, Reading]) -> Verdict:
    if not readings:
        return verdict
    values = {name: None if value is None else round(value, 4) for name, (value, _) in readings.items()}
    notes = {name: reading.why_not for name, reading in readings.items() if reading.value is None}
    return verdict.model_copy(update={"signals": verdict.signals | values, "signal_notes": notes})


@dataclass(frozen=True)
class Signals:
    """One method for each signal, under its name."""

    panel: Panel
    embedder: Embedder | None
    case: Case
    trail: Trail

    async def similarity(self, *, required: bool = True) -> Reading:
        try:
            return Reading(await self._mean_cosine(self.case.exemplar, [self.case.answer]))
        except JudgeError as error:
            if required:
                raise
            # The score does not rest on it, so it is no reason to withhold the score.
            return Reading(None, f"The embedder failed ({error.code}): {error}")

    async def faithfulness(self) -> Reading:
        case = self.case
        if not self._contexts:
            return _NO_CONTEXTS
        made = await statements.split(self.panel.llm, case.question, case.answer, case.language, self.trail)
        return await self._share_supported(
            [each.statement for each in made], "The answer makes no statement."
        )

    async def context_recall(self) -> Reading:
        if not self._contexts:
            return _NO_CONTEXTS
        if self.case.rubric.points_source == "generated":
            return Reading(None, "The question has no reference or key points.")
        made = await statements.of_reference(self.case, self.panel, self.trail)
        return await self._share_supported(made, "The reference makes no statement.")

    async def answer_relevancy(self) -> Reading:
        llm = self.panel.llm
        prompt = llm.prompt("guess_questions", self.case.language, answer=self.case.answer, count=_GUESSES)
        reply = await llm.ask(prompt, _Guesses, self.trail)
        if reply.evasive:
            return Reading(0.0)
        if not reply.questions:
            return Reading(None, "No question could be guessed from the answer.")
        return Reading(await self._mean_cosine(self.case.question.text, reply.questions))

    @property
    def _contexts(self) -> str:
        return "\n\n".join(self.case.contexts).strip()

    async def _share_supported(self, made: list[str], if_none: str) -> Reading:
        if not made:
            return Reading(None, if_none)
        verdicts = await statements.support(self.panel.llm, self.case, made, self._contexts, self.trail)
        return Reading(sum(each.verdict == "supported" for each in verdicts) / len(made))

    async def _mean_cosine(self, of_question: str, others: list[str]) -> float:
        """The first text belongs to the question, so it is embedded once."""
        embedder = self.embedder
        assert embedder

        async def make() -> _Vector:
            return _Vector(values=(await embedder.embed([of_question], self.trail))[0])

        anchor = await self.panel.once.get(digest("embedding", embedder.model, of_question), _Vector, make)
        return fmean(cosine(anchor.values, vector) for vector in await embedder.embed(others, self.trail))
