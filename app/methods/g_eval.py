"""G-Eval (Liu et al., arXiv 2303.16634): generated steps, and a score weighted by its token's probabilities."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

from pydantic import Field

from app.judging import marks, replies
from app.judging.evidence import Evidence
from app.judging.language import question_language
from app.judging.llm import Llm, together
from app.judging.once import digest
from app.judging.panel import Panel
from app.judging.phrases import join
from app.judging.policy import Policy, Scale
from app.judging.question import Case
from app.judging.verdict import Verdict
from app.providers import logprobs
from app.providers.prompt import Completion
from app.providers.structured import Reply
from app.providers.trail import Trail

Basis = Literal["logprobs", "samples", "stated"]

_BASIS = {
    "logprobs": {
        "en": "The score is weighted by the model's token probabilities.",
        "zh": "分数按模型的词元概率加权。",
    },
    "samples": {
        "en": "There were no usable token probabilities, so the score is the mean of the samples.",
        "zh": "没有可用的词元概率，分数取多次采样的平均值。",
    },
    "stated": {
        "en": "There were no usable token probabilities, so the score is the one that the model stated.",
        "zh": "没有可用的词元概率，分数取模型直接给出的值。",
    },
}


class _Steps(Reply):
    steps: list[replies.Words] = Field(min_length=1, max_length=20)


class _Said(NamedTuple):
    reply: Any
    weighted: float | None


class GEval(Policy):
    steps = ("g_eval_steps", "g_eval")

    criteria: str = ""
    """What to judge. The prompt has a default."""

    @property
    def scale(self) -> Scale:
        return marks.SCALE

    @property
    def calls(self) -> int:
        return self.verdicts

    async def judge(self, case: Case, panel: Panel, trail: Trail) -> Verdict:
        steps = await self._steps(case, panel, trail)
        said = await together(*(self._ask(llm, case, steps, trail) for llm in panel.llms))
        basis: Basis = (
            "logprobs" if all(each.weighted for each in said) else "samples" if said[1:] else "stated"
        )
        evidence = Evidence(case)
        given = [
            _mark(case, reply, weighted if basis == "logprobs" else reply.score, evidence)
            for reply, weighted in said
        ]
        verdict = marks.verdict_of(case, given, evidence.flags, basis)
        return verdict.model_copy(
            update={"reasoning": join(case.language, verdict.reasoning, _BASIS[basis][case.language])}
        )

    async def _steps(self, case: Case, panel: Panel, trail: Trail) -> list[str]:
        llm, question = panel.llm, case.question
        prompt = llm.prompt(
            "g_eval_steps",
            question_language(question.text),
            question=question,
            rubric=case.rubric,
            criteria=self.criteria,
        )
        key = digest("g_eval_steps", llm.chat.fingerprint, prompt.messages)
        return (await panel.once.get(key, _Steps, lambda: llm.ask(prompt, _Steps, trail))).steps

    async def _ask(self, llm: Llm, case: Case, steps: list[str], trail: Trail) -> _Said:
        def weigh(reply: Reply, completion: Completion) -> _Said:
            shares = logprobs.distribution(completion, "score", range(marks.LOW, marks.HIGH + 1))
            return _Said(reply, sum(value * share for value, share in shares.items()) if shares else None)

        prompt = replace(llm.prompt_on("g_eval", case, criteria=self.criteria, steps=steps), logprobs=True)
        return await llm.ask_with(prompt, replies.mark_reply(marks.LOW, marks.HIGH), weigh, trail)


def _mark(case: Case, reply: Any, value: float, evidence: Evidence) -> marks.Mark:
    if reply.score == marks.LOW and not reply.evidence.strip():
        # The model saw nothing to credit, so what weight it left on higher scores has no evidence.
        return marks.Mark(marks.LOW, "", reply.reason, reply.advice)
    quote = evidence.quote(reply.evidence)
    return (
        marks.Mark(value, quote, reply.reason, reply.advice) if quote else marks.unfounded(case, reply.reason)
    )


POLICIES = {
    "g_eval": GEval(description="1 to 5 by generated steps, weighted by the score token's probabilities.")
}
