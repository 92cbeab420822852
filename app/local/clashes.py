"""Differences that models blur: a number, a complexity, a term inside another, two things in each other's place."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from math import isclose

from app.local.passages import Text
from app.local.terms import plain, term_list, terms

_COMPLEXITY = re.compile(r"(?<![a-z])[oθ] ?\(((?:[^()]|\([^()]{0,30}\)){1,40})\)")
_NOTATION = re.compile(r"[\s*^·×()_{}\\]|(?<=log)_?2(?= ?\(?[a-z])")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_DECIMAL_COMMA = re.compile(r"(?<=\b0),(?=\d\d)")
_EXAMPLE = re.compile(r"\be\.g\b|\bfor example\b|\bsuch as\b|例如|比如", re.IGNORECASE)
_ONE = re.compile(r"\bone\b")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_WORD = re.compile(r"[a-z0-9_]+|[^\W_]")
_EITHER_ORDER = frozenset("and or vs versus by while whereas but 和 与 或 及 跟 被 而".split())
_MOST_NUMBERS = 3
"""A point with more numbers than this is a worked example, and the candidate may pick another."""
_SHORT_POINT = 4
_LONGEST_SWAPPED = 4
_LONGEST_ALIGNED = 100

Place = tuple[str, ...]
Change = tuple[tuple[str, ...], tuple[str, ...]]


class Clashes:
    """Looks for what one answer puts in the place of what a point needs."""

    def __init__(self, answer: Text, known: frozenset[str]) -> None:
        """`known` holds the terms of the question and the reference, which the answer is free to use."""
        self._answer = answer
        self._known_numbers = [float(term) for term in known if _NUMBER.fullmatch(term)]

    @cached_property
    def _stated_numbers(self) -> set[float]:
        return {number for number, _ in _placed_numbers(self._answer.whole)}

    @cached_property
    def _stated_complexities(self) -> set[str]:
        return _complexities(self._answer.whole)

    def other_complexity(self, point: Text, sentence: str) -> bool:
        wanted = _complexities(point.whole)
        return bool(wanted and _complexities(sentence)) and wanted.isdisjoint(self._stated_complexities)

    def same_complexity(self, point: Text, asked: frozenset[str]) -> bool:
        """Whether all that the point adds is a complexity, and the answer gives that one and no other."""
        wanted, rest = _complexities(point.whole), terms(_COMPLEXITY.sub(" ", plain(point.whole)))
        return bool(wanted) and rest <= asked and wanted == self._stated_complexities

    def other_number(self, point: Text, sentence: str) -> bool:
        """Whether a number that the question and reference lack stands where one of the point's should."""
        wanted, stated = (_placed_numbers(_EXAMPLE.split(text)[0]) for text in (point.whole, sentence))
        if not 0 < len(wanted) <= _MOST_NUMBERS:
            return False
        percent = "%" in sentence + point.whole

        def among(number: float, others: Iterable[float]) -> bool:
            return any(_same(number, other, percent) for other in others)

        if len(point.all_terms) <= 2:
            return len(stated) == 1 and not among(wanted[0][0], self._stated_numbers)
        for number, places in wanted:
            rivals = [other for other, at in stated if places & at]
            if not among(number, rivals) and not all(among(other, self._known_numbers) for other in rivals):
                return True
        return False

    def other_name(self, point: Text, sentence: str) -> bool:
        """Whether the answer has `NoSQL` or `HTTPS`, and nowhere the `SQL` or `HTTP` that was wanted."""
        if len(point.all_terms) > _SHORT_POINT:
            return False
        said = self._answer.all_terms
        missing = [name for name in _NAME.findall(point.whole) if name.isupper() and not terms(name) <= said]
        return any(
            len(name) > 2 and name.lower() in word.lower() and word != f"{name}s"
            for name in missing
            for word in _NAME.findall(sentence)
        )


def _same(wanted: float, given: float, percent: bool) -> bool:
    """A fraction may be rounded, and 0.75 may be given as 75%."""
    slack = 0 if wanted.is_integer() and given.is_integer() else 0.01
    return any(
        isclose(wanted, given * scale, rel_tol=slack + 1e-9)
        for scale in ((1, 100, 0.01) if percent else (1,))
    )


def _complexities(text: str) -> set[str]:
    found = (re.sub(r"\bn ?\* ?n\b", "n2", inner) for inner in _COMPLEXITY.findall(plain(text)))
    return {_NOTATION.sub("", inner).replace("lg", "log") for inner in found}


def _placed_numbers(text: str) -> list[tuple[float, set[Place]]]:
    """Each number, with what stands before and after it. "One" is more often a pronoun, and is left out."""
    text = _THOUSANDS.sub("", _DECIMAL_COMMA.sub(".", _COMPLEXITY.sub(" ", plain(text))))
    found = ["", "", *term_list(_ONE.sub(" ", text)), ""]
    return [
        (float(term), _places(*found[at - 2 : at + 2]))
        for at, term in enumerate(found)
        if _NUMBER.fullmatch(term)
    ]


def _places(earlier: str, before: str, _: str, after: str) -> set[Place]:
    places: set[Place] = {("before", after)} if after.isalpha() else set()
    if before.isalpha():
        places.add(("after", before[-1] if before >= "\u3400" else before))
    elif before:
        # An operator says little by itself: what matters in "y + 1" is the y.
        places.add(("after", earlier, before))
    return places


def swapped(pairs: Sequence[tuple[str, str]]) -> list[bool]:
    """For each sentence and its point, whether it has A for B while B stands for A there or in another pair."""
    changes = [_changes(point, sentence) for sentence, point in pairs]
    every = {change for each in changes for change in each}
    return [
        # Two things that trade places along with what is said of them are still right.
        len({frozenset(change) for change in each if change[::-1] in every}) == 1
        for each in changes
    ]


def _changes(point: str, sentence: str) -> list[Change]:
    """The few words that the sentence has in place of the point's, if it is otherwise much the same."""
    wanted, said = (_WORD.findall(plain(text))[:_LONGEST_ALIGNED] for text in (point, sentence))
    steps = SequenceMatcher(None, wanted, said, autojunk=False).get_opcodes()
    kept = [word for step, start, end, _, _ in steps if step == "equal" for word in wanted[start:end]]
    changes = [(tuple(wanted[a:b]), tuple(said[c:d])) for step, a, b, c, d in steps if step == "replace"]
    if len(kept) < 0.6 * len(wanted) or len(changes) > 2:
        return []
    if len(changes) == 2:
        first, second = (step for step in steps if step[0] == "replace")
        between = wanted[first[2] : second[1]] + said[first[4] : second[3]]
        if changes[0] != changes[1][::-1] or not _EITHER_ORDER.isdisjoint(between):
            return []
    return [
        change
        for change in changes
        if all(len(words) <= _LONGEST_SWAPPED and terms(" ".join(words)) for words in change)
    ]
