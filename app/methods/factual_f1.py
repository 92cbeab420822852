"""The F1 of the answer's claims against the reference's, as in RAGAS's Factual Correctness."""

from collections.abc import Sequence
from typing import ClassVar

from app.errors import JudgeError
from app.judging import merging, statements
from app.judging.evidence import Evidence
from app.judging.judge import Finding
from app.judging.llm import together
from app.judging.panel import Panel
from app.judging.phrases import excerpt, join, say
from app.judging.policy import Policy, Scale
from app.judging.question import Case, Question, QuestionType
from app.judging.scoring import HIT, point_verdict
from app.judging.statements import Support
from app.judging.verdict import Calculation, ErrorVerdict, Verdict, percent_of
from app.providers.trail import Trail

_SUM = {
    "en": "The reference supports {tp} of the answer's claims and not {fp}; the answer lacks {fn} of the reference's.",
    "zh": "回答的论断中，{tp} 条有参考答案支持，{fp} 条没有；参考答案的论断缺了 {fn} 条。",
}


class FactualF1(Policy):
    steps = statements.STEPS
    unsuitable: ClassVar[dict[QuestionType, str]] = {
        "open": "it would count every valid item that the reference lacks against the candidate"
    }

    @property
    def scale(self) -> Scale:
        return Scale(0, 1)

    @property
    def calls(self) -> int:
        return 1 + 2 * self.verdicts

    def objection(self, question: Question) -> str | None:
        return (
            None if question.reference or question.key_points else "needs `reference_answer` or `key_points`"
        )

    async def judge(self, case: Case, panel: Panel, trail: Trail) -> Verdict:
        evidence = Evidence(case)
        # The lead splits both texts, so that the whole panel votes on the same claims.
        (made, supports), recalled = await together(
            _answer_side(case, panel, evidence, trail), _reference_side(case, panel, evidence, trail)
        )
        claimed = [
            [
                Finding(text, float(s.verdict == "supported"), quote, s.reason)
                for (text, quote), s in zip(made, votes, strict=True)
            ]
            for votes in supports
        ]
        claims, points = (
            [merging.middle(votes, case.language) for votes in zip(*side, strict=True)]
            for side in (claimed, recalled)
        )
        errors = _contradicted(made, supports)
        counts, score = _counts(claims, points), _f1(claims, points)
        verdict = Verdict(
            score=round(score, 4),
            max_score=1,
            percent=percent_of(score, 1),
            analysis=(
                *(point_verdict(p, 1) for p in points),
                *(point_verdict(c, 1, listed=False) for c in claims),
            ),
            error_analysis=errors,
            dimensions={
                "coverage": round(1 - counts["fn"] / len(points), 4),
                "correctness": round(counts["tp"] / len(claims), 4) if claims else 0,
                "depth": None,
            },
            reasoning=_SUM[case.language].format(**counts),
            feedback=_feedback(case, points, errors),
            flags=frozenset(evidence.flags),
            calculation=Calculation(formula="2 * tp / max(1, 2 * tp + fp + fn)", values=dict(counts)),
        )
        return merging.with_spread(verdict, [_f1(*sides) for sides in zip(claimed, recalled, strict=True)])


async def _answer_side(
    case: Case, panel: Panel, evidence: Evidence, trail: Trail
) -> tuple[list[tuple[str, str]], list[list[Support]]]:
    """The answer's claims with their quotations, and each judge's verdicts on them."""
    split = await statements.split(panel.llm, case.question, case.answer, case.language, trail)
    # A claim that cannot be found in the answer brings neither credit nor blame.
    made = [(each.statement, quote) for each in split if (quote := evidence.quote(each.evidence))]
    texts = [text for text, _ in made]
    return made, await together(
        *(statements.support(llm, case, texts, case.exemplar, trail) for llm in panel.llms)
    )


async def _reference_side(case: Case, panel: Panel, evidence: Evidence, trail: Trail) -> list[list[Finding]]:
    texts = await statements.of_reference(case, panel, trail)
    if not texts:
        raise JudgeError(
            "policy_unsuitable", "The reference makes no claim to compare with.", retryable=False
        )
    every = await together(*(statements.support(llm, case, texts, case.answer, trail) for llm in panel.llms))
    return [
        [
            evidence.finding(Finding(text, float(vote.verdict == "supported"), vote.evidence, vote.reason))
            for text, vote in zip(texts, votes, strict=True)
        ]
        for votes in every
    ]


def _counts(claims: Sequence[Finding], points: Sequence[Finding]) -> dict[str, int]:
    supported = sum(claim.credit >= HIT for claim in claims)
    return {"tp": supported, "fp": len(claims) - supported, "fn": sum(point.credit < HIT for point in points)}


def _f1(claims: Sequence[Finding], points: Sequence[Finding]) -> float:
    tp, fp, fn = _counts(claims, points).values()
    return 2 * tp / max(1, 2 * tp + fp + fn)


def _contradicted(made: list[tuple[str, str]], supports: list[list[Support]]) -> tuple[ErrorVerdict, ...]:
    """These are among the false positives already, so they carry no penalty of their own."""
    errors = []
    for (_, quote), *votes in zip(made, *supports, strict=True):
        against = [vote for vote in votes if vote.verdict == "contradicted"]
        if 2 * len(against) > len(votes):
            errors.append(ErrorVerdict(evidence=quote, reason=against[0].reason, penalty=0))
    return tuple(errors)


def _feedback(case: Case, points: Sequence[Finding], errors: Sequence[ErrorVerdict]) -> str:
    language = case.language
    fix = say(language, "fix", quote=excerpt(errors[0].evidence)) if errors else ""
    add = next((say(language, "add", point=excerpt(p.point)) for p in points if p.credit < HIT), "")
    return join(language, fix, add) or say(language, "complete")


POLICIES = {
    "factual_f1": FactualF1(
        description="The F1 of the answer's claims against the reference's. Fact questions only."
    )
}
