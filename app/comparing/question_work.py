"""What is written for a question before any answer is seen, and only once: the crowd, and the plan."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from pydantic import Field

from app.comparing.asking import Sitting, each_or_failure
from app.comparing.contest import Contest
from app.errors import JudgeError
from app.judging.language import question_language
from app.judging.llm import Llm
from app.judging.once import Once, digest
from app.judging.question import Frozen, Question
from app.judging.replies import Words
from app.providers.structured import Reply, without_thinking
from app.providers.trail import Trail

QUESTION_STEPS = ("crowd_answer", "compare_plan")
# In this order, so that a small crowd is varied too. Some providers take nothing above 1.
_TEMPERATURES = (1.0, 0.4, 0.8, 0.2, 0.9, 0.6)


class Batch(Frozen):
    """Crowd answers that were written together, by seat."""

    answers: dict[int, str]


class Plan(Reply):
    steps: list[Words] = Field(min_length=1)


class CrowdWriter:
    """A question's crowd is kept in batches, so a failed answer is tried again and a larger crowd extends a smaller."""

    def __init__(self, models: Sequence[Llm], once: Once) -> None:
        self._models = models
        self._once = once

    async def answers(self, question: Question, n: int, trail: Trail) -> list[str | JudgeError]:
        seats: dict[int, str | JudgeError] = {}
        keys = self._keys(question)
        while missing := [seat for seat in range(n) if seat not in seats]:
            write = partial(self._write, question, missing, seats, trail)
            try:
                seats |= (await self._once.get(next(keys), Batch, write)).answers
            except JudgeError as error:
                seats |= dict.fromkeys(missing, error)
        return [seats[seat] for seat in range(n)]

    async def written(self, question: Question, n: int) -> int:
        """How many of the first n answers the question has."""
        keys, seats = self._keys(question), set[int]()
        while n and (batch := await self._once.peek(next(keys), Batch)):
            seats |= batch.answers.keys()
        return sum(seat < n for seat in seats)

    def _keys(self, question: Question) -> Iterator[str]:
        writers = [(llm.chat.fingerprint, llm.prompts.fingerprint("crowd_answer")) for llm in self._models]
        return (digest("crowd", writers, question.text, batch) for batch in count())

    async def _write(
        self, question: Question, missing: list[int], seats: dict[int, str | JudgeError], trail: Trail
    ) -> Batch:
        """The answers that could be had. The failures go into `seats`, and are not kept."""
        made = await each_or_failure(self._answer(question, seat, trail) for seat in missing)
        failures = {seat: one for seat, one in zip(missing, made, strict=True) if isinstance(one, JudgeError)}
        if len(failures) == len(missing):
            raise min(failures.values(), key=lambda failure: failure.retryable)
        seats |= failures
        return Batch(
            answers={seat: one for seat, one in zip(missing, made, strict=True) if isinstance(one, str)}
        )

    async def _answer(self, question: Question, seat: int, trail: Trail) -> str:
        turn, model = divmod(seat, len(self._models))
        llm = replace(self._models[model], temperature=_TEMPERATURES[turn % len(_TEMPERATURES)])
        # It sees no reference: a crowd that copied one would be all alike.
        prompt = llm.prompt("crowd_answer", question_language(question.text), question=question)
        return await llm.chat.complete(prompt, lambda reply: without_thinking(reply.text), trail)


async def plan_for(sitting: Sitting, once: Once) -> str:
    plan = await once.get(
        _plan_key(sitting.llm, sitting.contest),
        Plan,
        lambda: sitting.llm.ask(sitting.prompt("compare_plan"), Plan, sitting.trail),
    )
    return "\n".join(f"{number}. {step}" for number, step in enumerate(plan.steps, 1))


async def has_plan(llm: Llm, contest: Contest, once: Once) -> bool:
    return await once.peek(_plan_key(llm, contest), Plan) is not None


def _plan_key(llm: Llm, contest: Contest) -> str:
    judge = (llm.chat.fingerprint, llm.prompts.fingerprint("compare_plan"))
    return digest("compare_plan", judge, contest.question, contest.criteria, contest.written_in())
