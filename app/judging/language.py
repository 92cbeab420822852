"""Telling Chinese from English, in a field where Chinese answers are full of English terms."""

import re
from itertools import islice

from app.judging.question import Language

_HAN_RUN = re.compile(r"[\u3400-\u9fff]+")
_WORD = re.compile(r"[a-z]+")
# Borrowed terms are nouns and verbs. The words that hold a sentence together show its language.
_ENGLISH_GLUE = frozenset(
    "the an is are was were be it its this that of to for with from by as and or but not so because "
    "when which what how why you we they has have do does can will then".split()
)
_SENTENCE_WORDS = 5


def language_of(text: str, default: Language = "en") -> Language:
    """The language that the text is written in, or `default` where it does not show, as in `O(n)`."""
    runs = [] if text.isascii() else _HAN_RUN.findall(text)
    if not runs:
        words = [word[0] for word in islice(_WORD.finditer(text.lower()), _SENTENCE_WORDS)]
        is_prose = len(words) >= _SENTENCE_WORDS or not _ENGLISH_GLUE.isdisjoint(words)
        return "en" if is_prose else default
    words = _WORD.findall(text.lower())
    glue = sum(word in _ENGLISH_GLUE for word in words)
    if sum(map(len, runs)) >= 2 * len(words) or len(runs) > glue + 1:
        return "zh"
    return "en" if glue > len(runs) else default


def question_language(text: str) -> Language:
    return language_of(text, "zh" if _HAN_RUN.search(text) else "en")
