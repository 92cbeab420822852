"""What is written for a question before any answer is seen, and only once: the crowd, and the plan."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from app.comparing.asking import Sitting, each_or_failure
from app.comparing.contest import Contest
from app.errors import JudgeError
from app.judging.language import question_language
from app.judging.llm import Llm, together
from app.judging.once import Once, digest
from app.judging.question import Frozen, Question
from app.judging.replies import Words
from app.providers.structured import Reply, without_thinking
from app.providers.trail import Trail

QUESTION_STEPS = ("crowd_answer", "compare_plan")
# In this order, so that a small crowd is varied too. Some providers take nothing above 1.
_TEMPERATURES = (1.0, 0.4, 0.8, 0.2, 0.9, 0.6)


class CrowdAnswer(Frozen):
    text: str


class Plan(Reply):
    steps: list[Words] = Field(min_length=1)


class CrowdWriter:
    """Each answer is kept by itself, so a failed one is tried again and a larger crowd extends a smaller."""

    def __init__(self, models: Sequence[Llm], once: Once) -> None:
        self._models = models
        self._once = once

    async def answers(self, question: Question, n: int, trail: Trail) -> list[str | JudgeError]:
        return await each_or_failure(self._answer(question, seat, trail) for seat in range(n))

    async def written(self, question: Question, n: int) -> int:
        keys = (self._seat(question, seat)[1] for seat in range(n))
        return n - (await together(*(self._once.peek(key, CrowdAnswer) for key in keys))).count(None)

    def _seat(self, question: Question, seat: int) -> tuple[Llm, str]:
        """Who writes this answer, and the key that it is kept under."""
        turn, model = divmod(seat, len(self._models))
        llm = replace(self._models[model], temperature=_TEMPERATURES[turn % len(_TEMPERATURES)])
        wording = llm.prompts.fingerprint("crowd_answer")
        return llm, digest("crowd_answer", llm.chat.fingerprint, wording, question.text, seat, turn)

    async def _answer(self, question: Question, seat: int, trail: Trail) -> str:
        llm, key = self._seat(question, seat)

        async def write() -> CrowdAnswer:
            # It sees no reference: a crowd that copied one would be all alike.
            prompt = llm.prompt("crowd_answer", question_language(question.text), question=question)
            text = await llm.chat.complete(prompt, lambda reply: without_thinking(reply.text), trail)
            return CrowdAnswer(text=text)

        return (await self._once.get(key, CrowdAnswer, write)).text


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
