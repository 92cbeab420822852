"""Finding a judge's quotation in the answer.

Case, spacing, character width and the marks between clauses may differ. Nothing else may.
"""

import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

_SKIPPED = frozenset(",.;:?、。\"'`“”‘’「」『』")
_ALIKE = {"【": "[", "】": "]", "《": "<", "》": ">", "—": "-", "–": "-", "−": "-"}
_ELLIPSIS = re.compile(r"\[?(?:\.{3,}|…+)\]?")
_DECIMAL_POINT = re.compile(r"[.．](?<=\d.)(?=\d)")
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


@lru_cache(maxsize=8192)
def _compared(code: int) -> str | None:
    return "".join(plain for plain in _plain(chr(code)) if plain not in _SKIPPED) or None


class _Folding:
    """A table for `str.translate`: what each character is when texts are compared."""

    __getitem__ = staticmethod(_compared)


class _Lengths:
    """Another: how long that is."""

    @staticmethod
    @lru_cache(maxsize=8192)
    def __getitem__(code: int) -> int:
        return len(_compared(code) or "")


def fold(text: str) -> str:
    """The text without the differences that a quotation is allowed."""
    return ".".join(part.translate(_Folding()) for part in _DECIMAL_POINT.split(text))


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
        lengths = "\1".join(part.translate(_Lengths()) for part in _DECIMAL_POINT.split(text))
        self._folded, self._ends = fold(text), list(accumulate(lengths.encode()))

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
        return Span(self._origin(starts[0]), self._origin(end - 1) + 1) if starts else None

    def _origin(self, at: int) -> int:
        """The position in the answer that a folded character came from."""
        return bisect_right(self._ends, at)

    def _splits_word(self, at: int) -> bool:
        """Whether a cut here would make `SQL` out of `NoSQL`, or `60` out of `600`."""
        if not 0 < at < len(self._folded):
            return False
        left, right = self._origin(at - 1), self._origin(at)
        return right - left <= 1 and _same_word(self.text[left], self.text[right])
