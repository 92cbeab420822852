"""The terms of a text, for the comparisons that need no model."""

import re
import unicodedata
from functools import lru_cache

_STOP_WORDS = frozenset(
    """a an the is are was were be been being am it its this that these those of to for with from by as and or
    but so because when which what how why who where you your we our they their them he she his her i me my
    has have had do does did can could will would should may might must then than there here in on at into
    if also just very such some any each s t e g etc about while whereas thus therefore since""".split()
)
_HAN_STOP = re.compile(r"[的了是在和与及或而也就都把被这那它其之等吗呢嘛啊吧呃嗯]")
_HAN_GLUE = re.compile(r"[了是把被就都也很更不]")
_TOKEN = re.compile(r"[\u3400-\u9fff]+|\d+(?:\.\d+)?|[^\W\d_\u3400-\u9fff]+|[<>=^*/+&%]")
_CONTRACTED = re.compile(r"(?:\bca|\bwo)?n['’]t\b|\bcannot\b")
_NUMBER_WORDS = {
    word: str(n) for n, word in enumerate("zero one two three four five six seven eight nine ten".split())
}
_DENIAL = re.compile(r"\b(?:not|no|never|none|nothing|neither|nor|without)\b|[不没无非未]")
_VERDICT = re.compile(
    r"\W*(?:答\W+)?(?:(?P<no>no|false|incorrect|wrong|错误?|不正确|不对|不是|否)|yes|true|correct|正确|对|是)"
    r"的?(?:\s*(?:[^\w\s]|$)|\s*\n| (?=because|since|[\u3400-\u9fff]))"
)


def plain(text: str) -> str:
    return _CONTRACTED.sub(" not", unicodedata.normalize("NFKC", text).casefold())


@lru_cache(maxsize=16_384)
def _stem(word: str) -> str:
    # This is of the `local` extra, whose absence is reported before any text is read.
    import snowballstemmer  # type: ignore[import-untyped]

    # A stemmer holds state, so threads cannot share one.
    return _NUMBER_WORDS.get(word) or str(snowballstemmer.stemmer("english").stemWord(word))


def is_han(term: str) -> bool:
    return "\u3400" <= term[0] <= "\u9fff"


def term_list(text: str) -> list[str]:
    """Word stems, numbers, operators and pairs of Chinese characters, in order."""
    found: list[str] = []
    for token in _TOKEN.findall(plain(text)):
        if is_han(token):
            for run in filter(None, _HAN_STOP.split(token)):
                found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        elif token not in _STOP_WORDS:
            found.append(_stem(token))
    return found


def terms(text: str) -> frozenset[str]:
    return frozenset(term_list(text))


def letters(found: frozenset[str]) -> frozenset[str]:
    """Single Chinese characters and the starts of words, which survive rewording and misspelling."""
    return frozenset(part for term in found for part in (term if is_han(term) else [term[:4]]))


def has_glue(text: str) -> bool:
    """Whether the text has any of the small words that make a statement out of terms."""
    return bool(_HAN_GLUE.search(text)) or not _STOP_WORDS.isdisjoint(re.findall(r"[a-z]{2,}", plain(text)))


def denies(text: str) -> bool:
    return _DENIAL.search(plain(text)) is not None


def verdict(text: str) -> bool | None:
    """The yes or no that the text opens with, if it does."""
    match = _VERDICT.match(plain(text[:40]))
    return None if match is None else match["no"] is None
