"""Writing a follow-up question on one key point.

The model sees the question and that point, and neither the answer nor the reference. So no answer can talk
it into telling, and all candidates who miss a point are asked the same thing.
"""

import re
import unicodedata

from pydantic import Field

from app.judging.language import question_language
from app.judging.llm import Llm
from app.judging.once import Once, digest
from app.judging.question import Frozen, Language
from app.judging.replies import Words
from app.providers.failures import UnusableReplyError
from app.providers.prompt import Completion
from app.providers.structured import Reply
from app.providers.trail import Trail

_STEP = "follow_up"
_GENERAL: dict[Language, str] = {
    "en": "Is there anything you would add? Think of how it works, why, and what it costs or where it fails.",
    "zh": "还有要补充的吗？可以想想它的原理、原因，以及代价或适用范围。",
}
_TERM = re.compile(r"[a-z]{3,}|\d+(?:\.\d+)?|(?=([\u3400-\u9fff]{2}))")
_GLUE = frozenset(
    "the and are was its this that for with from but not when which what how can does has have".split()
)
_STEM = 4
_MOST_SHARED = 0.5


class FollowUpReply(Reply):
    reason: str
    question: Words = Field(max_length=500)


class Probe(Frozen):
    text: str


def general_question(question: str) -> str:
    return _GENERAL[question_language(question)]


async def probe(llm: Llm, once: Once, question: str, point: str, trail: Trail) -> str:
    """The follow-up on this point, in the question's language, or a `JudgeError`."""

    def checked(reply: FollowUpReply, _: Completion) -> Probe:
        if not reply.question.replace("\n", " ").replace("\u3000", " ").isprintable():
            raise UnusableReplyError("the question holds characters that cannot be shown")
        if gives_away(reply.question, point, question):
            raise UnusableReplyError("the question uses the point's own words, which gives it away")
        return Probe(text=reply.question)

    prompt = llm.prompt(_STEP, question_language(question), question=question, point=point)
    key = digest(_STEP, llm.chat.fingerprint, llm.prompts.fingerprint(_STEP), question, point)
    return (await once.get(key, Probe, lambda: llm.ask_with(prompt, FollowUpReply, checked, trail))).text


def gives_away(follow_up: str, point: str, question: str) -> bool:
    """Whether the follow-up has half of the terms that the point adds to the question, or one of its numbers."""
    secret = _terms(point) - _terms(question)
    told = secret & _terms(follow_up)
    return bool(told) and (len(told) >= _MOST_SHARED * len(secret) or any(term[0].isdigit() for term in told))


def _terms(text: str) -> set[str]:
    """The starts of words, numbers, and pairs of Chinese characters."""
    found = (match[0] or match[1] for match in _TERM.finditer(unicodedata.normalize("NFKC", text).casefold()))
    return {term[:_STEM] for term in found if term not in _GLUE}
