"""Finding a judge's quotation in the answer.

Case, spacing, character width and the marks between clauses may differ. Nothing else may.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_SKIPPED = frozenset(",.;:?、。\"'`“”‘’「」『』")
_ALIKE = {"【": "[", "】": "]", "《": "<", "》": ">", "—": "-", "–": "-", "−": "-"}
_ELLIPSIS = re.compile(r"\[?(?:\.{3,}|…+)\]?")
_OPERATORS = frozenset("*&%+=<>|^/\\#@$")


class Span(NamedTuple):
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@lru_cache(maxsize=8192)
def _plain(char: str) -> str:
    if char.isspace() or unicodedata.category(char) in {"Cc", "Cf"}:
        return ""
    return _ALIKE.get(char) or unicodedata.normalize("NFKD", char).casefold()


def _fold(text: str) -> tuple[str, list[int]]:
    """The text as it is compared, and for each of its characters the position that it came from."""
    folded: list[str] = []
    origins: list[int] = []
    for at, char in enumerate(text):
        for plain in _plain(char):
            decimal_point = plain == "." and text[at - 1 : at].isdigit() and text[at + 1 : at + 2].isdigit()
            if decimal_point or plain not in _SKIPPED:
                folded.append(plain)
                origins.append(at)
    return "".join(folded), origins


def fold(text: str) -> str:
    """The text without the differences that a quotation is allowed."""
    return _fold(text)[0]


def has_content(text: str) -> bool:
    """Whether there is a letter, a digit or an operator: `*` answers "what dereferences a pointer?"."""
    return any(char.isalnum() or char in _OPERATORS for char in unicodedata.normalize("NFKC", text))


def _same_word(left: str, right: str) -> bool:
    """Whether two neighbours belong to one word. Only Latin letters and digits mark words off."""
    pair = _plain(left)[-1:] + _plain(right)[:1]
    return len(pair) == 2 and pair.isascii() and (pair.isalpha() or pair.isdigit())


class Quotable:
    """An answer, prepared for looking quotations up."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._folded, self._origins = _fold(text)

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def find(self, quote: str) -> Span | None:
        """Where the quotation is. An abridged one spans its gaps, so that a dropped "not" shows."""
        if not has_content(quote):
            return None
        return self._find_in_order([quote]) or self._find_in_order(_ELLIPSIS.split(quote))

    def _find_in_order(self, pieces: list[str]) -> Span | None:
        starts: list[int] = []
        end = 0
        for piece in filter(None, (fold(piece.rstrip("!！")) for piece in pieces)):
            at = self._folded.find(piece, end)
            while at >= 0 and (self._splits_word(at) or self._splits_word(at + len(piece))):
                at = self._folded.find(piece, at + 1)
            if at < 0:
                return None
            starts.append(at)
            end = at + len(piece)
        return Span(self._origins[starts[0]], self._origins[end - 1] + 1) if starts else None

    def _splits_word(self, at: int) -> bool:
        """Whether a cut here would make `SQL` out of `NoSQL`, or `60` out of `600`."""
        if not 0 < at < len(self._origins):
            return False
        left, right = self._origins[at - 1], self._origins[at]
        return right - left <= 1 and _same_word(self.text[left], self.text[right])
