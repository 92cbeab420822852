"""Rules for the differences that models blur: numbers, complexities, near-miss terms and bare terms."""

import re
from typing import Literal

from app.local.passages import Text
from app.local.sentences import size
from app.local.terms import denies, has_glue, plain, term_list, terms, verdict

Clash = Literal["figure", "term", "verdict"]

_COMPLEXITY = re.compile(r"(?<![a-z])[oθ] ?\(((?:[^()]|\([^()]{0,30}\)){1,40})\)")
_NOTATION = re.compile(r"[\s*^·×()_{}\\]|(?<=log)_?2(?= ?\(?[a-z])")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_FIGURE_OR_NAME = re.compile(r"\d+(?:\.\d+)?|[A-Za-z]+[A-Z]\w*", re.ASCII)
_ITEM_BREAK = re.compile(r"[,，、;；/|\n。]|\.\s|(?<=[\u3400-\u9fff])\s+(?=[\u3400-\u9fff])")
_EXPLAIN = re.compile(
    r"\b(?:why|how(?! many| much| long)|explain|describe|differ\w*|compare|what (?:is|does|happens))\b"
    r"|为什么|为何|如何|怎[么样]|解释|说明|描述|区别|不同|原理|什么是|过程|理解",
    re.IGNORECASE,
)
_SHORT_POINT = 4
"""A point of so few terms is a name or a figure, and not a statement."""
_LONGEST_TERM = 6


def clash(point: Text, sentence: str, answer: Text, known: frozenset[str]) -> Clash | None:
    """How the sentence puts something else in the place of what the point needs, if it does.

    `known` holds the terms of the question and the reference, which the answer is free to use.
    """
    if is_verdict(point.whole) and verdict(answer.whole) not in (None, verdict(point.whole)):
        return "verdict"
    if _other_complexity(point.whole, sentence, answer.whole) or _other_number(
        point, sentence, answer, known
    ):
        return "figure"
    return "term" if _other_name(point, sentence, answer, known) else None


def names_it(point: Text, answer: Text, asked: frozenset[str]) -> bool:
    """Whether the answer is the one name or figure that the point adds to the question, and nothing else."""
    wanted, given = point.all_terms - asked, answer.all_terms - asked
    if (
        not given
        or not given <= wanted
        or len(wanted) > _SHORT_POINT
        or denies(point.whole) != denies(answer.whole)
    ):
        return False
    marked = terms(" ".join(_FIGURE_OR_NAME.findall(point.whole))) - asked
    return given == wanted or (bool(marked) and marked <= given and len(wanted - given) == 1)


def is_verdict(point: str) -> bool:
    """Whether the point is a yes or a no, and nothing else."""
    return verdict(point) is not None and len(terms(point)) <= 2 and size(point) <= 4


def _complexities(text: str) -> set[str]:
    found = (re.sub(r"\bn ?\* ?n\b", "n2", inner) for inner in _COMPLEXITY.findall(plain(text)))
    return {_NOTATION.sub("", inner).replace("lg", "log") for inner in found}


def _other_complexity(point: str, sentence: str, answer: str) -> bool:
    wanted = _complexities(point)
    return bool(wanted and _complexities(sentence)) and wanted.isdisjoint(_complexities(answer))


def _placed_numbers(text: str) -> list[tuple[float, set[tuple[str, ...]]]]:
    """Each number, with the terms that stand before and after it."""
    found = ["", "", *term_list(_THOUSANDS.sub("", _COMPLEXITY.sub(" ", plain(text)))), ""]
    return [(float(term), _places(found, at)) for at, term in enumerate(found) if _NUMBER.fullmatch(term)]


def _places(found: list[str], at: int) -> set[tuple[str, ...]]:
    before, after = found[at - 1], found[at + 1]
    # An operator says little by itself: what matters in "y + 1" is the y.
    lead = (
        (before[-1:] if before[-1:] >= "\u3400" else before,)
        if before.isalpha()
        else tuple(found[at - 2 : at])
    )
    return {("after", *lead), ("before", after if after.isalpha() else "")} - {
        ("after", "", ""),
        ("before", ""),
    }


def _other_number(point: Text, sentence: str, answer: Text, known: frozenset[str]) -> bool:
    wanted = _placed_numbers(point.whole)
    if not wanted:
        return False
    stated = _placed_numbers(answer.whole)
    short = len(point.all_terms) <= 2
    strange = [places for n, places in _placed_numbers(sentence) if f"{n:g}" not in known or short]
    for number, places in wanted:
        same = {number, number * 100, number / 100} if "%" in sentence + point.whole else {number}
        if any(n in same and (short or places & others or not strange) for n, others in stated):
            continue
        if any(short or places & others for others in strange):
            return True
    return False


def _other_name(point: Text, sentence: str, answer: Text, known: frozenset[str]) -> bool:
    """Whether the answer has `NoSQL` or `HTTPS`, and nowhere the `SQL` or `HTTP` that was wanted."""
    if len(point.all_terms) > _SHORT_POINT:
        return False
    missing = [
        name for name in _NAME.findall(point.whole) if len(name) > 2 and not terms(name) <= answer.all_terms
    ]
    return any(
        name.isupper()
        and name.lower() in word.lower()
        and not (terms(word) <= known and len(answer.all_terms) > 2)
        for name in missing
        for word in _NAME.findall(sentence)
    )


def bare_terms(answer: str) -> list[str]:
    """The items of an answer that is only a list of terms; otherwise nothing."""
    items = [item for item in map(str.strip, _ITEM_BREAK.split(answer)) if item]
    if len(items) == 1 and not has_glue(answer) and answer.isascii():
        items = answer.split() if len(answer.split()) > 4 else items
    short = [
        item
        for item in items
        if size(item) <= _LONGEST_TERM and len(item.split()) <= 3 and not has_glue(item)
    ]
    return items if len(items) >= 3 and len(short) >= 0.8 * len(items) else []


def only_named(point: Text, answer: Text, question: Text) -> bool:
    """Whether the question asks for an explanation, and the answer lists terms that fall short of the point."""
    wanted = point.all_terms - question.all_terms
    items = bare_terms(answer.whole) if _EXPLAIN.search(question.whole) else []
    return bool(items) and not any(len(wanted & terms(item)) >= 0.7 * len(wanted) for item in items)


def echoes(point: Text, answer: Text, question: Text) -> bool:
    """Whether the answer is mostly the question's words, with none of those that the point adds to them."""
    asked, said = question.all_terms, answer.all_terms
    wanted = point.all_terms - asked
    return (
        bool(wanted)
        and wanted.isdisjoint(said)
        and len(said & asked) >= 0.6 * len(asked) > 0
        and len(said - asked) <= 1.5 * len(said & asked) + 2
    )
