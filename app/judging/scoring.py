"""The arithmetic from checked findings to a score.

On both branches, score = max(0, Σ weight × credit − Σ penalty) over the verdict's own lists.
"""

from app.judging import phrases
from app.judging.evidence import Checked
from app.judging.feedback import feedback_for
from app.judging.judge import Finding, Findings
from app.judging.question import Case, Rubric
from app.judging.verdict import Calculation, ErrorVerdict, PointVerdict, Verdict, percent_of

HIT = 0.5


def score(case: Case, checked: Checked, error_penalty: float = 1.0) -> Verdict:
    findings, language, maximum = checked.findings, case.language, case.rubric.max_score
    analysis = weigh(case.rubric, findings)
    mistakes = findings.mistakes or ()
    errors = tuple(
        ErrorVerdict(
            evidence=mistake.quote,
            reason=mistake.reason,
            penalty=mistake.pitfall.penalty if mistake.pitfall else error_penalty,
            pitfall=mistake.pitfall.text if mistake.pitfall else None,
        )
        for mistake in mistakes
        if not mistake.disputed
    )
    earned = sum(point.weight * point.credit for point in analysis)
    lost = sum(error.penalty for error in errors)
    total = max(0.0, earned - lost)
    return Verdict(
        score=round(total, 4),
        max_score=round(maximum, 4),
        percent=percent_of(total, maximum),
        analysis=analysis,
        error_analysis=errors,
        dimensions={
            "coverage": round(earned / maximum, 4),
            "correctness": None if findings.mistakes is None else _correctness(analysis, errors),
            "depth": findings.depth.level if findings.depth else None,
        },
        reasoning=phrases.join(
            language,
            phrases.say(language, "sum", earned=round(earned, 2), maximum=maximum, lost=lost),
            findings.remarks,
            *(
                phrases.say(language, "disputed", quote=m.quote, reason=m.reason)
                for m in mistakes
                if m.disputed
            ),
            findings.depth.reason if findings.depth else "",
        ),
        feedback=feedback_for(case, checked, analysis, errors),
        signals=dict(findings.signals),
        flags=checked.flags,
        calculation=Calculation(
            formula="max(0, dot(weights, credits) - sum(penalties))",
            values={
                "weights": [point.weight for point in analysis],
                "credits": [point.credit for point in analysis],
                "penalties": [error.penalty for error in errors],
            },
        ),
    )


def weigh(rubric: Rubric, findings: Findings) -> tuple[PointVerdict, ...]:
    """Give each finding the weight with which it counts."""
    items = (*findings.points, *findings.unlisted)
    if rubric.required_count:
        weights = _best_so_many(items, rubric.required_count)
    else:
        weights = _with_stand_ins(rubric, findings)
    return tuple(
        point_verdict(item, weight, listed=index < len(findings.points))
        for index, (item, weight) in enumerate(zip(items, weights, strict=True))
    )


def point_verdict(finding: Finding, weight: float, *, listed: bool = True) -> PointVerdict:
    return PointVerdict(
        point=finding.point,
        weight=weight,
        credit=finding.credit,
        hit=finding.credit >= HIT,
        listed=listed,
        evidence=finding.quote or None,
        reason=finding.reason,
    )


def _best_so_many(items: tuple[Finding, ...], count: int) -> list[float]:
    best = set(sorted(range(len(items)), key=lambda index: -items[index].credit)[:count])
    return [float(index in best) for index in range(len(items))]


def _with_stand_ins(rubric: Rubric, findings: Findings) -> list[float]:
    """Each unlisted item, the best first, takes over the weight of the point where it gains most."""
    points, unlisted = findings.points, findings.unlisted
    weights = [point.weight for point in rubric.key_points]
    taken = [0.0] * len(unlisted)
    for index in sorted(range(len(unlisted)), key=lambda index: -unlisted[index].credit):
        gains = [
            weight * (unlisted[index].credit - p.credit) for weight, p in zip(weights, points, strict=True)
        ]
        if max(gains) > 0:
            replaced = gains.index(max(gains))
            taken[index], weights[replaced] = weights[replaced], 0.0
    return weights + taken


def _correctness(analysis: tuple[PointVerdict, ...], errors: tuple[ErrorVerdict, ...]) -> float:
    """The share of what was said that is right. Saying nothing earns nothing."""
    right = sum(point.credit > 0 for point in analysis)
    return round(right / (right + len(errors)), 4) if right else 0.0
