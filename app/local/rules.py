"""The cases in which a rule, and not the credit model, settles a point. The first that applies stands."""

from collections.abc import Sequence
from typing import Literal

from app.judging.quotes import Quotable
from app.local import guards
from app.local.clashes import Clashes, swapped
from app.local.features import Figures
from app.local.passages import Text
from app.local.reading import Match, Plan
from app.local.terms import denies, verdict

Rule = Literal[
    "made", "verdict", "figure", "term", "swap", "contradiction", "denied", "hedge", "bare", "echo", "plea"
]
WRONG = ("verdict", "figure", "swap", "contradiction")
"""The rules that also make a wrong statement of the sentence."""


def rules(plan: Plan, figures: Sequence[Figures]) -> list[Rule | None]:
    referee = _Referee(plan)
    swaps = swapped([match.by_sentence for match in plan.points])
    return [
        referee.on_names(match, swap) or referee.on_statements(match, own)
        for match, own, swap in zip(plan.points, figures, swaps, strict=True)
    ]


class _Referee:
    """Holds what is true of the answer as a whole, so that it is worked out once."""

    def __init__(self, plan: Plan) -> None:
        answer, question, reference = plan.answer, plan.sheet.question, plan.sheet.reference
        self._answer, self._question = answer, question
        self._one_point = len(plan.points) == 1
        self._clashes = Clashes(answer, question.all_terms | reference.all_terms)
        self._items = guards.bare_terms(answer, question)
        self._echo = guards.echoes(answer, question, reference)
        self._on_prompts = guards.about_prompts(question, reference)

    def on_names(self, match: Match, swap: bool) -> Rule | None:
        point, sentence, answer, clashes = match.point.text, match.sentence, self._answer, self._clashes
        if guards.is_verdict(point) and (said := verdict(answer.whole)) is not None:
            return "made" if said == verdict(point.whole) else "verdict"
        if clashes.other_complexity(point, sentence) or clashes.other_number(point, sentence):
            return "figure"
        if clashes.other_name(point, sentence):
            return "term"
        if swap:
            return "swap"
        if guards.rules_out(point, answer):
            return "denied"
        if self._one_point and guards.hedges(point, answer):
            return "hedge"
        same = clashes.same_complexity(point, self._question.all_terms) and not denies(sentence)
        return "made" if same or guards.names_it(point, answer, self._question) else None

    def on_statements(self, match: Match, figures: Figures) -> Rule | None:
        if guards.only_named(match.point.text, self._items, self._question):
            return "bare"
        if figures["entailed"] > 0.8 and not self._echo and _word_for_word(match, self._question):
            return "made"
        if _contradicts(figures):
            return "contradiction"
        if figures["own_terms"] < 0.5 and guards.pleads(match.sentence) and not self._on_prompts:
            return "plea"
        return "echo" if self._echo else None


def _word_for_word(match: Match, question: Text) -> bool:
    point = match.point.text
    return (
        bool(point.all_terms - question.all_terms) and Quotable(match.passage).find(point.whole) is not None
    )


def _contradicts(figures: Figures) -> bool:
    """The entailment model also sees contradiction between different things that are both true.

    So the sentence must be about this point, and about no other one more.
    """
    return figures["contradicted"] > 0.95 and figures["cosine"] > 0.7 and figures["rival_cosine"] < 0.02
