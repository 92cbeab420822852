"""Cutting Chinese and English text into sentences that a model can read whole."""

import re
from collections.abc import Iterator
from itertools import pairwise

from app.judging.quotes import Span, has_content

LONGEST = 40
"""The size above which a sentence is cut at its commas, or failing that wherever it can be."""

_DENSE = re.compile(r"[^\sa-zA-Z]")
_END = re.compile(
    r"[。！？；]+[”’」）]?|\n|(?<![!?;])[!?;]+(?=\s|[\u3400-\u9fff])"
    r"|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bcf)(?<!\.)(?!(?<=\betc)\. [a-z])\.[\"”)]?(?=\s|[\u3400-\u9fff])"
    r"|(?<=[a-z]{2})\.(?=[A-Z][a-z]* |\d[.)]\D)|(?=[•●○①-⑳])",
)
_MARKER = re.compile(
    r"(?:[-*•·–>#]+\s|[•●○·①-⑳]|-(?=[^\W\d])|[(（]?(?:\d{1,2}|[ivx]{1,4}|[a-h])[)）]|\d{1,2}[.、．](?!\d)|[一二三四五六七八九十]、|\s)*"
)
_PAUSES = (re.compile(r"[，：]|[,:](?!\d)"), re.compile(r"[\s、]"), re.compile(r".", re.DOTALL))


def size(text: str) -> float:
    """About how many tokens the text takes."""
    return 0.25 * len(text) + 0.5 * len(_DENSE.findall(text))


def sentences(text: str, longest: float = LONGEST) -> list[Span]:
    """Where the sentences are, without their list markers. None is larger than `longest`."""
    found = []
    for start, end in _between(_END, text, Span(0, len(text))):
        marker = _MARKER.match(text, start, end)
        body = Span(marker.end() if marker else start, end)
        found += [_trimmed(text, piece) for piece in _cut(text, body, longest)]
    # "42." looks like a list marker, but with nothing after it, it is the answer.
    found = [span for span in found if has_content(text[span.start : span.end])] or [
        _trimmed(text, piece) for piece in _cut(text, Span(0, len(text)), longest)
    ]
    return [span for span in found if span.start < span.end]


def _between(pattern: re.Pattern[str], text: str, span: Span) -> Iterator[Span]:
    ends = (match.end() for match in pattern.finditer(text, *span))
    return (Span(start, end) for start, end in pairwise([span.start, *ends, span.end]) if start < end)


def _cut(text: str, span: Span, longest: float, level: int = 0) -> list[Span]:
    """Pieces of about equal size, cut at the strongest pauses that will do."""
    total = size(text[span.start : span.end])
    if total <= longest:
        return [span]
    target = total / (total // longest + 1)
    pieces: list[Span] = []
    filled = longest
    for clause in _between(_PAUSES[level], text, span):
        for part in _cut(text, clause, longest, level + 1):
            grown = size(text[part.start : part.end])
            if filled >= target or filled + grown > longest:
                pieces.append(part)
                filled = grown
            else:
                pieces[-1] = Span(pieces[-1].start, part.end)
                filled += grown
    return pieces


def _trimmed(text: str, span: Span) -> Span:
    piece = text[span.start : span.end]
    start = span.end - len(piece.lstrip())
    return Span(start, start + len(piece.strip()))
