"""The cases in which a rule, and not the credit model, settles a point. The first that applies stands."""

from collections.abc import Sequence
from typing import Literal

from app.judging.quotes import Quotable
from app.local import guards
from app.local.clashes import Clashes, swapped
from app.local.features import Figures
from app.local.passages import Text
from app.local.reading import Match, Plan
from app.local.terms import verdict

Rule = Literal["made", "verdict", "figure", "term", "swap", "contradiction", "bare", "echo", "plea"]
WRONG = ("verdict", "figure", "swap", "contradiction")
"""The rules that also make a wrong statement of the sentence."""


def rules(plan: Plan, figures: Sequence[Figures]) -> list[Rule | None]:
    answer, question, reference = plan.answer, plan.sheet.question, plan.sheet.reference
    clashes = Clashes(answer, question.all_terms | reference.all_terms)
    items, echo = guards.bare_terms(answer, question), guards.echoes(answer, question, reference)
    said, on_prompts = verdict(answer.whole), guards.about_prompts(question, reference)

    def rule(match: Match, figures: Figures, swap: bool) -> Rule | None:
        point, sentence = match.point.text, match.sentence
        if guards.is_verdict(point) and said is not None:
            return "made" if said == verdict(point.whole) else "verdict"
        if clashes.other_complexity(point, sentence) or clashes.other_number(point, sentence):
            return "figure"
        if clashes.other_name(point, sentence):
            return "term"
        if swap:
            return "swap"
        if guards.names_it(point, answer, question):
            return "made"
        if guards.only_named(point, items, question):
            return "bare"
        if figures["entailed"] > 0.8 and not echo and _word_for_word(match, question):
            return "made"
        if _contradicts(figures):
            return "contradiction"
        if figures["own_terms"] < 0.5 and guards.pleads(sentence) and not on_prompts:
            return "plea"
        return "echo" if echo else None

    swaps = swapped([match.by_sentence for match in plan.points])
    return [rule(*each) for each in zip(plan.points, figures, swaps, strict=True)]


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
