"""What a question's wording says about its type, without a model."""

import re

from app.judging.question import MAX_POINTS, Route

_NUMBERS = {
    **{word: n for n, word in enumerate("one two three four five six seven eight nine ten".split(), 1)},
    **{word: n for n, word in enumerate("一二三四五六七八九十", 1)},
    "两": 2,
}
_COUNTED = re.compile(
    r"\b(?:list|name|give|mention|suggest|provide|propose|state|describe|identify)(?: me| us)?"
    r"(?: at least| any)? (\d{1,2}|one|two|three|four|five|six|seven|eight|nine|ten)\s"
    r"|(?:列举|列出|举出|例举|举|说出|给出|写出|提出)出?\s*(?:至少|任意)?\s*"
    r"(\d{1,2}|[一二两三四五六七八九十])\s*[个种条点项类]",
    re.IGNORECASE,
)
_NUMERAL = re.compile(
    r"\d|[二两三四五六七八九十]|\b(?:two|three|four|five|six|seven|eight|nine|ten)\b", re.IGNORECASE
)
_COURTESY = re.compile(r"(?:please|can you|could you|请你?|你能)?[\s,，]*", re.IGNORECASE)
_SECOND_REQUEST = re.compile(
    r"[.?!;](?=\s+\S)|[。？！；]\s*\S|\b(?:and|then) (?:explain|say|describe)|并|以及"
)
_INVITES_OWN_ITEMS = re.compile(
    r"\b(?:how (?:would|do|did) you|what would you|your (?:view|opinion|experience|understanding|approach)"
    r"|tell me about a|describe a time|what are some|(?:list|name|give) (?:some|a few|several))\b"
    r"|(?:说说|谈谈|聊聊|讲讲|谈一谈|说一说).{0,40}(?:理解|看法|经验|经历)|你(?:会|将|是)?(?:如何|怎么|怎样)"
    r"|你(?:认为|觉得)|(?:列举|举出?)(?:几|一些)|有哪些(?:方法|办法|手段|方式)",
    re.IGNORECASE,
)


def stated_route(question: str) -> Route | None:
    """The route of a question that is nothing but a request for so many items, as "列举 3 个…" is."""
    question = question.strip()
    opening = _COURTESY.match(question)
    counted = _COUNTED.match(question, opening.end() if opening else 0)
    count = None if _SECOND_REQUEST.search(question) else _count(counted)
    # "Give one example, and why" is one item with parts: a count of 1 is left to the judge.
    return Route(type="open", required_count=count) if count and count > 1 else None


def likely_route(question: str) -> Route:
    """The best guess from the wording, for when no language model is at hand."""
    return stated_route(question) or Route(type="open" if _INVITES_OWN_ITEMS.search(question) else "fact")


def mentioned_count(question: str) -> int | None:
    """The number of items asked for anywhere in a question that is known to be open."""
    return _count(_COUNTED.search(question))


def may_ask_for_a_number(question: str) -> bool:
    return bool(_NUMERAL.search(question))


def _count(match: re.Match[str] | None) -> int | None:
    if match is None:
        return None
    word = (match[1] or match[2]).lower()
    count = _NUMBERS.get(word) or int(word)
    return count if 1 <= count <= MAX_POINTS else None
