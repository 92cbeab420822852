"""What makes an item weak: found by rule, or from the judge's verdict on the item's own reference."""

import re
from collections.abc import Iterator

from app.judging.routing import stated_route
from app.judging.verdict import Outcome
from app.questions.items import Item, folded
from app.questions.schemas import QuestionWarning, WarningCode

_HAN = re.compile(r"[\u3400-\u9fff]")
_HAN_PAIR = re.compile(r"(?=([\u3400-\u9fff]{2}))")
# The first four letters stand for a word, so that "index" meets "indexes".
_STEM = re.compile(r"([a-z]{3,4})[a-z]*|(\d+)")
_FILLER = frozenset(
    "the and for are was its that this with from not can has have when whic into than".split()
)
_FEWEST_TERMS = 2
_SHORTEST_GIVEAWAY = 8
_QUOTED = 60


def by_rule(item: Item) -> list[QuestionWarning]:
    return [
        QuestionWarning(code=code, message=message) for code, message in (*_of_whole(item), *_of_points(item))
    ]


def by_judge(item: Item, outcome: Outcome) -> list[QuestionWarning]:
    """The judge's findings replace the rule's guess at which key points the reference supports."""
    found = [warning for warning in by_rule(item) if warning.code != "unsupported_key_point"]
    counted = outcome.rubric.required_count is not None
    # An open question may list more good items than it asks for, and its reference need give only so many.
    if not (counted and outcome.verdict.percent == 100):
        found += [
            QuestionWarning(
                code="unsupported_key_point",
                message=f"The reference earns {point.credit:.0%} of {_quoted(point.point)}: {point.reason}",
            )
            for point in outcome.verdict.analysis
            if point.listed and not point.hit
        ]
    return found + [
        QuestionWarning(
            code="doubtful_reference",
            message=f"The judge marks {_quoted(error.evidence)} wrong: {error.reason}",
        )
        for error in outcome.verdict.error_analysis
    ]


def _of_whole(item: Item) -> Iterator[tuple[WarningCode, str]]:
    if not (item.reference_answer or item.key_points):
        yield (
            "no_reference",
            "It has neither a reference nor key points. A language model would write its own, "
            "and the local judge cannot judge it.",
        )
    if item.type == "fact" and item.required_count:
        yield "count_ignored", "`required_count` has no effect on a question of type `fact`."
    if 0 < len(item.key_points) < (count := _items_asked_for(item)):
        yield "too_few_key_points", f"It asks for {count} items, and lists {len(item.key_points)}."


def _items_asked_for(item: Item) -> int:
    if item.type == "fact":
        return 0
    route = stated_route(item.question)
    return item.required_count or (route and route.required_count) or 0


def _of_points(item: Item) -> Iterator[tuple[WarningCode, str]]:
    question, seen = folded(item.question), set()
    is_open = item.type == "open" or _items_asked_for(item)
    reference = "" if is_open else folded(item.reference_answer or "")
    for point in item.key_points:
        text = folded(point.text)
        if text in seen:
            yield "repeated_key_point", f"{_quoted(point.text)} is listed twice, and so counts twice."
        elif len(text.encode()) > _SHORTEST_GIVEAWAY and text in question:
            yield "key_point_in_question", f"The question itself says {_quoted(point.text)}."
        elif reference and _has_nothing_of(text, reference):
            yield "unsupported_key_point", f"The reference has none of the words of {_quoted(point.text)}."
        seen.add(text)


def _has_nothing_of(point: str, reference: str) -> bool:
    """Words can show that only where both are in one language, and the point has a few."""
    if point in reference or bool(_HAN.search(point)) != bool(_HAN.search(reference)):
        return False
    terms = {*_HAN_PAIR.findall(point), *(stem or number for stem, number in _STEM.findall(point))} - _FILLER
    return len(terms) >= _FEWEST_TERMS and not any(term in reference for term in terms)


def _quoted(text: str) -> str:
    return f"“{text[:_QUOTED]}{'…' if len(text) > _QUOTED else ''}”"
