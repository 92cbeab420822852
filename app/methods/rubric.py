"""A mark on each of several dimensions, each from a call of its own."""

from dataclasses import replace
from typing import Any, Self

from pydantic import Field, model_validator

from app.judging import merging, replies
from app.judging.evidence import Evidence
from app.judging.feedback import in_language
from app.judging.judge import Finding
from app.judging.llm import Llm, together
from app.judging.panel import Panel
from app.judging.phrases import join, say
from app.judging.policy import Policy, Scale
from app.judging.question import Case, Frozen
from app.judging.scoring import point_verdict
from app.judging.verdict import Calculation, Verdict, percent_of
from app.providers.trail import Trail

_BUILT_IN = ("coverage", "correctness", "depth")
_NEEDS = {"en": "Not counted, as nothing was earned for {other}.", "zh": "{other} 未得分，本项不计分。"}


class Dimension(Frozen):
    name: str = Field(min_length=1, max_length=64)
    max: int = Field(ge=1, le=100)
    description: str = ""
    """What earns which mark. The prompt has one for each built-in name."""
    needs: str | None = None
    """A dimension that must earn something for this one to count."""

    @model_validator(mode="after")
    def _described(self) -> Self:
        if not self.description.strip() and self.name not in _BUILT_IN:
            raise ValueError("needs a description")
        return self


class Rubric(Policy):
    steps = ("rubric",)

    dimensions: tuple[Dimension, ...] = Field(
        (
            Dimension(name="coverage", max=3),
            # Saying nothing wrong by saying nothing earns nothing.
            Dimension(name="correctness", max=4, needs="coverage"),
            Dimension(name="depth", max=3, needs="coverage"),
        ),
        min_length=1,
        max_length=20,
    )

    @model_validator(mode="after")
    def _names_fit(self) -> Self:
        names = [dimension.name for dimension in self.dimensions]
        if len(set(names)) < len(names):
            raise ValueError("two dimensions have one name")
        if unknown := {dimension.needs for dimension in self.dimensions} - {None, *names}:
            raise ValueError(f"a dimension needs `{unknown.pop()}`, which is not among them")
        return self

    @property
    def scale(self) -> Scale:
        return Scale(0, sum(dimension.max for dimension in self.dimensions))

    @property
    def calls(self) -> int:
        return self.verdicts * len(self.dimensions)

    async def judge(self, case: Case, panel: Panel, trail: Trail) -> Verdict:
        said = await together(*(self._ask(llm, case, trail) for llm in panel.llms))
        evidence = Evidence(case)
        each = [self._marks(case, marks, evidence) for marks in said]
        merged = [merging.middle(votes, case.language) for votes in zip(*each, strict=True)]
        weights = [float(dimension.max) for dimension in self.dimensions]

        def total(marks: list[Finding]) -> float:
            return sum(weight * mark.credit for weight, mark in zip(weights, marks, strict=True))

        weakest = min(range(len(merged)), key=lambda at: merged[at].credit)
        advice = (
            ""
            if "unverified_evidence" in evidence.flags
            else in_language(said[0][weakest].advice, case.language)
        )
        verdict = Verdict(
            score=round(total(merged), 4),
            max_score=sum(weights),
            percent=percent_of(total(merged), sum(weights)),
            analysis=tuple(point_verdict(m, w, listed=False) for m, w in zip(merged, weights, strict=True)),
            dimensions=dict.fromkeys(_BUILT_IN) | {mark.point: round(mark.credit, 4) for mark in merged},
            reasoning=join(case.language, *(mark.reason for mark in merged)),
            feedback=advice or say(case.language, "improve" if merged[weakest].credit < 1 else "complete"),
            flags=frozenset(evidence.flags),
            calculation=Calculation(
                formula="dot(weights, credits)",
                values={"weights": weights, "credits": [mark.credit for mark in merged]},
            ),
        )
        return merging.with_spread(verdict, [total(marks) for marks in each])

    async def _ask(self, llm: Llm, case: Case, trail: Trail) -> list[Any]:
        return await together(
            *(
                llm.ask(llm.prompt_on("rubric", case, dimension=each), replies.mark_reply(0, each.max), trail)
                for each in self.dimensions
            )
        )

    def _marks(self, case: Case, said: list[Any], evidence: Evidence) -> list[Finding]:
        marks = {
            each.name: evidence.finding(
                Finding(each.name, reply.score / each.max, reply.evidence, reply.reason)
            )
            for each, reply in zip(self.dimensions, said, strict=True)
        }
        return [
            replace(marks[each.name], credit=0.0, reason=_NEEDS[case.language].format(other=each.needs))
            if each.needs and marks[each.name].credit and not marks[each.needs].credit
            else marks[each.name]
            for each in self.dimensions
        ]


POLICIES = {"rubric": Rubric(description="0 to 10: coverage 0-3, correctness 0-4 and depth 0-3.")}
