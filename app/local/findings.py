"""From the figures of an answer to its findings."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.judging.judge import Finding, Findings, Mistake, Scope
from app.judging.phrases import excerpt
from app.judging.question import Case
from app.judging.scoring import HIT
from app.local import features, guards
from app.local.credit import CreditModel
from app.local.features import Figures
from app.local.passages import Text
from app.local.reading import Match, Plan, Relations
from app.local.reasons import REASONS
from app.local.terms import verdict

NOTHING, FULL = 0.25, 0.8
"""The chances at which credit starts and at which it is full."""
SIGNALS = ("similarity", "question_similarity", "overlap", "precision", "length")
_WRONG = ("contradiction", "figure", "swap", "verdict")
_MOST_UNLISTED = 10


@dataclass(frozen=True)
class Evidence:
    """All that is known of one key point before the credit model has its say."""

    match: Match
    figures: Figures
    rule: str | None
    """The reason for which a rule settles the point, if one does."""


def gather(case: Case, plan: Plan, relations: Relations) -> list[Evidence]:
    whole = features.of_answer(plan, relations) | {"derived": float(case.rubric.points_source != "given")}
    gathered = []
    for match in plan.matches:
        figures = features.of_point(plan, match, relations) | whole
        gathered.append(Evidence(match, figures, _rule(plan, match, figures)))
    return gathered


def _rule(plan: Plan, match: Match, figures: Figures) -> str | None:
    sheet, answer, point = plan.sheet, plan.answer, match.point
    known = sheet.question.all_terms | sheet.reference.all_terms
    if clash := guards.clash(point, answer.sentences[match.window[0]], answer, known):
        return clash
    if guards.names_it(point, answer, sheet.question.all_terms):
        return "made"
    if figures["contradicted"] > 0.95 and figures["cosine"] > 0.7:
        return "contradiction"
    if guards.only_named(point, answer, sheet.question):
        return "bare"
    if figures["entailed"] < 0.5 and guards.echoes(point, answer, sheet.question):
        return "echo"
    return None


def credit_for(chance: float) -> float:
    return round(min(1.0, max(0.0, (chance - NOTHING) / (FULL - NOTHING))), 2)


def conclude(
    case: Case, scope: Scope, answer: Text, gathered: Sequence[Evidence], model: CreditModel
) -> tuple[Findings, list[float]]:
    """The findings, and the chance behind each point's."""
    chances = model.chances([point.figures for point in gathered])
    points = tuple(_finding(case, answer, *each) for each in zip(gathered, chances, strict=True))
    unlisted = _unlisted(case, answer, points) if case.rubric.type == "open" else ()
    mistakes = tuple(
        Mistake(finding.quote, finding.reason)
        for finding, point in zip(points, gathered, strict=True)
        if point.rule in _WRONG
    )
    doubtful = sum(0.25 < point.credit < 0.75 for point in points)
    findings = Findings(
        points,
        unlisted,
        mistakes if scope.correctness else None,
        needs_review=bool(unlisted) or doubtful * 2 >= len(points),
        signals=_signals(gathered),
    )
    return findings, chances


def _finding(case: Case, answer: Text, evidence: Evidence, chance: float) -> Finding:
    match, point = evidence.match, evidence.match.point.whole
    credit = float(evidence.rule == "made") if evidence.rule else credit_for(chance)
    quote = answer.sentences[match.window[0]]
    if guards.is_verdict(point) and verdict(answer.whole) is not None:
        credit, quote = float(evidence.rule != "verdict"), answer.sentences[0]
    grade = "made" if credit == 1 else "mostly" if credit >= HIT else "touched" if credit else "missed"
    reason = REASONS[evidence.rule or grade][case.language].format(point=excerpt(point))
    return Finding(point, credit, quote if credit or evidence.rule else "", reason)


def _unlisted(case: Case, answer: Text, points: Sequence[Finding]) -> tuple[Finding, ...]:
    hits = [point.quote for point in points if point.credit >= HIT]
    others = dict.fromkeys(
        sentence for sentence in answer.sentences if not any(sentence in quote for quote in hits)
    )
    reason = REASONS["unlisted"][case.language]
    return tuple(Finding(excerpt(item), 0.0, item, reason) for item in list(others)[:_MOST_UNLISTED])


def _signals(gathered: Sequence[Evidence]) -> dict[str, float]:
    signals = {name: gathered[0].figures[name] for name in SIGNALS}
    signals["entailment"] = sum(point.figures["entailed"] for point in gathered) / len(gathered)
    signals["contradiction"] = max(point.figures["contradicted"] for point in gathered)
    return {name: round(value, 4) for name, value in signals.items()}
