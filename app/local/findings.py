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
from app.local.reading import Match, Plan, Relations
from app.local.reasons import REASONS
from app.local.rules import WRONG, Rule, rules
from app.local.sentences import size

_SIGNALS = {
    "similarity": "similarity",
    "question_similarity": "question_similarity",
    "overlap": "overlap",
    "precision": "precision",
    "token_recall": "recall",
    "length": "length",
    "entailment": "mean_entailed",
    "contradiction": "most_opposed",
}
_SURELY = 0.9
_MOST_UNLISTED = 10
_LONGEST_QUOTE = 128
_LONGEST_POINT = 160
"""The entailment model reads no more of a point than about this."""


@dataclass(frozen=True)
class Lead:
    """What the answer has for one key point or pitfall."""

    text: str
    quote: str
    figures: Figures
    rule: Rule | None = None


@dataclass(frozen=True)
class Reading:
    """All that is known of an answer before the credit model has its say."""

    figures: Figures
    points: tuple[Lead, ...]
    pitfalls: tuple[Lead, ...]
    statements: tuple[str, ...]
    """The sentences that add something to the question."""


def gather(plan: Plan, relations: Relations) -> Reading:
    whole, figures = features.of_points(plan, relations)
    points = tuple(
        Lead(match.point.text.whole, _quote(plan, match, relations, rule), own, rule)
        for match, own, rule in zip(plan.points, figures, rules(plan, figures), strict=True)
    )
    pitfalls = tuple(
        Lead(
            match.point.text.whole,
            match.sentence,
            features.of_match(plan, match, relations, whole["translated"]),
        )
        for match in plan.pitfalls
    )
    return Reading(whole, points, pitfalls, guards.statements(plan.answer, plan.sheet.question))


def _quote(plan: Plan, match: Match, relations: Relations, rule: Rule | None) -> str:
    """The best sentence, or the stretch around it where that alone does not make the point."""
    answer = plan.answer
    if rule in ("made", "verdict") and guards.is_verdict(match.point.text):
        return answer.sentences[0]
    helps = relations[match.by_passage].entailment > relations[match.by_sentence].entailment + 0.3
    if helps and rule not in WRONG:
        for count in range(len(match.window), 1, -1):
            chosen = match.window[:count]
            stretch = answer.whole[answer.spans[min(chosen)].start : answer.spans[max(chosen)].end]
            if size(stretch) <= _LONGEST_QUOTE:
                return stretch
    return match.sentence


def conclude(case: Case, scope: Scope, reading: Reading, model: CreditModel) -> Findings:
    derived = case.rubric.points_source != "given"
    points, doubts = [], 0
    for lead in reading.points:
        figures = reading.figures | lead.figures
        credit = float(lead.rule == "made") if lead.rule else model.credit(figures, derived=derived)
        points.append(_finding(case, lead, credit))
        doubts += not lead.rule and model.in_doubt(figures, derived=derived)
    unlisted = _unlisted(case, reading, points) if case.rubric.type == "open" else ()
    return Findings(
        tuple(points),
        unlisted,
        _mistakes(case, reading, points) if scope.correctness else None,
        needs_review=bool(unlisted) or 2 * doubts >= len(points) or _beyond_it(reading),
        signals={signal: round(reading.figures[name], 4) for signal, name in _SIGNALS.items()},
    )


def _finding(case: Case, lead: Lead, credit: float) -> Finding:
    grade = "made" if credit == 1 else "mostly" if credit >= HIT else "touched" if credit else "missed"
    reason = REASONS[lead.rule or grade][case.language].format(point=excerpt(lead.text))
    return Finding(lead.text, credit, lead.quote if credit or lead.rule in WRONG else "", reason)


def _mistakes(case: Case, reading: Reading, points: Sequence[Finding]) -> tuple[Mistake, ...]:
    found = [
        Mistake(point.quote, point.reason)
        for point, lead in zip(points, reading.points, strict=True)
        if lead.rule in WRONG
    ]
    for pitfall, lead in zip(case.question.pitfalls, reading.pitfalls, strict=True):
        if _states(lead) and lead.figures["entailed"] > _SURELY:
            reason = REASONS["pitfall"][case.language].format(point=excerpt(lead.text))
            found.append(Mistake(lead.quote, reason, pitfall=pitfall))
    return tuple(mistake for mistake in found if not guards.disowned(mistake.quote))


def _states(pitfall: Lead) -> bool:
    """Whether the answer may state the pitfall: the sentence implies it, and is no nearer to a key point."""
    figures = pitfall.figures
    near = figures["sentence_tokens"] > 0.55 and figures["rival_tokens"] < 0.05
    return near and figures["entailed"] > 0.5 and figures["contradicted"] < 0.1


def _unlisted(case: Case, reading: Reading, points: Sequence[Finding]) -> tuple[Finding, ...]:
    hits = [point.quote for point in points if point.credit >= HIT]
    others = [item for item in reading.statements if not any(item in quote for quote in hits)]
    reason = REASONS["unlisted"][case.language]
    return tuple(Finding(excerpt(item), 0.0, item, reason) for item in others[:_MOST_UNLISTED])


def _beyond_it(reading: Reading) -> bool:
    """Whether a point is too long to be read whole, or a pitfall may or may not have been stated."""
    return any(size(lead.text) > _LONGEST_POINT for lead in reading.points) or any(
        _states(lead) and lead.figures["entailed"] <= _SURELY for lead in reading.pitfalls
    )
