"""Prometheus (arXiv 2310.08491): feedback in prose, then `[RESULT] n`, as its models were trained to write."""

import re
from functools import partial

from app.judging import marks
from app.judging.llm import together
from app.judging.panel import Panel
from app.judging.policy import Policy, Scale
from app.judging.question import Case
from app.judging.quotes import Quotable
from app.judging.verdict import Flag, Verdict
from app.providers.failures import UnusableReplyError
from app.providers.prompt import Completion
from app.providers.structured import without_thinking
from app.providers.trail import Trail

_RESULT = re.compile(r"\[RESULT\][\s*:：(]*(-?\d+(?:\.\d+)?)?", re.IGNORECASE)
_ENDING = re.compile(r"(?:\s*/\s*5)?[\s*)`.。分]*")
_QUOTED = re.compile(r'"([^"\n]+)"|“([^“”\n]+)”|「([^「」\n]+)」')
_ADVICE = re.compile(r"(?:Advice|建议)\**[:：]\**\s*(.+)")


class Prometheus(Policy):
    steps = ("prometheus",)

    @property
    def scale(self) -> Scale:
        return marks.SCALE

    @property
    def calls(self) -> int:
        return self.verdicts

    async def judge(self, case: Case, panel: Panel, trail: Trail) -> Verdict:
        read = partial(_read, case)
        said = await together(
            *(llm.chat.complete(llm.prompt_on("prometheus", case), read, trail) for llm in panel.llms)
        )
        given = [_mark(case, level, feedback) for level, feedback in said]
        unquoted = any(
            level > marks.LOW and not mark.quote for (level, _), mark in zip(said, given, strict=True)
        )
        flags: list[Flag] = ["unverified_evidence"] if unquoted else []
        return marks.verdict_of(case, given, flags)


def _read(case: Case, completion: Completion) -> tuple[int, str]:
    text = without_thinking(completion.text)
    results = list(_RESULT.finditer(text))
    if not results or not _ENDING.fullmatch(text, results[-1].end()):
        raise UnusableReplyError("it does not end with `[RESULT] n`")
    *earlier, last = results
    if last[1] not in {"1", "2", "3", "4", "5"}:
        raise UnusableReplyError("its result is not a whole number from 1 to 5")
    # Feedback may quote a result that the candidate wrote. Any other that differs is a second verdict.
    planted = {found[1] for found in _RESULT.finditer(case.answer)}
    if any(found[1] not in {last[1], *planted} for found in earlier):
        raise UnusableReplyError("it holds conflicting results")
    feedback = text[: last.start()].strip().removeprefix("Feedback:").strip("* \n")
    if not feedback:
        raise UnusableReplyError("it gives no feedback before the result")
    return int(last[1]), feedback


def _mark(case: Case, level: int, feedback: str) -> marks.Mark:
    """Prometheus models were not trained to quote, so a mark with no quotation stands, flagged.

    One whose only quotations are made up does not.
    """
    advice = _ADVICE.search(feedback)
    assessment = feedback[: advice.start()] if advice else feedback
    quotes = ["".join(groups) for groups in _QUOTED.findall(assessment)]
    answer, material = Quotable(case.answer), Quotable(f"{case.question.text}\n{case.exemplar}")
    found = [answer[span] for span in map(answer.find, quotes) if span]
    if level > marks.LOW and not found and not all(map(material.find, quotes)):
        return marks.unfounded(case, feedback)
    return marks.Mark(level, max(found, key=len, default=""), feedback, advice[1] if advice else "")


POLICIES = {"prometheus": Prometheus(description="1 to 5 against fixed levels, with the reference as a 5.")}
