"""Credit for each key point, less a penalty for each wrong statement."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from app.judging import evidence, merging, scoring
from app.judging.evidence import Checked
from app.judging.judge import Finding, Findings, Scope
from app.judging.llm import together
from app.judging.panel import Panel
from app.judging.policy import Policy, Scale
from app.judging.question import Case
from app.judging.verdict import Verdict
from app.providers.trail import Trail


class KeyPoints(Policy):
    needs_llm = False

    credit: Literal["partial", "whole"] = "partial"
    error_penalty: float = Field(1, ge=0, le=1000)
    correctness: bool = True
    depth: bool = True
    one_call: bool = False

    @property
    def scale(self) -> Scale:
        return Scale(0, None)

    @property
    def calls(self) -> int:
        return self.verdicts * (1 if self.one_call else 1 + self.correctness + self.depth)

    async def judge(self, case: Case, panel: Panel, trail: Trail) -> Verdict:
        scope = Scope(self.correctness, self.depth and not self.one_call, self.one_call and self.correctness)
        found = await together(*(judge.examine(case, scope, trail) for judge in panel.judges))
        checked = [evidence.check(case, findings) for findings in found]
        verdict = self._score(case, merging.merge(case, checked))
        if len(checked) == 1:
            return verdict
        return merging.with_spread(verdict, [self._score(case, each).score for each in checked])

    def lowest(self, case: Case, reason: str) -> Verdict:
        points = tuple(Finding(point.text, 0.0, "", reason) for point in case.rubric.key_points)
        itemised = self._score(case, Checked(Findings(points), frozenset()))
        return (
            super()
            .lowest(case, reason)
            .model_copy(update={"analysis": itemised.analysis, "dimensions": itemised.dimensions})
        )

    def _score(self, case: Case, checked: Checked) -> Verdict:
        if self.credit == "whole":
            found = checked.findings
            whole = replace(found, points=_yes_or_no(found.points), unlisted=_yes_or_no(found.unlisted))
            checked = replace(checked, findings=whole)
        return scoring.score(case, checked, self.error_penalty)


def _yes_or_no(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    return tuple(replace(finding, credit=float(finding.credit >= scoring.HIT)) for finding in findings)


POLICIES = {
    "key_points": KeyPoints(
        description="Partial credit for each key point, less a point for each wrong statement. Depth is reported."
    ),
    "fast": KeyPoints(description="The same score from one call, with no depth.", one_call=True, depth=False),
    "coverage": KeyPoints(
        description="Each key point is hit or missed, and wrong statements cost nothing.",
        credit="whole",
        correctness=False,
        depth=False,
    ),
    "blended": KeyPoints(
        description="70% the `key_points` score, and 30% similarity to the reference.", embedding_weight=0.3
    ),
}
