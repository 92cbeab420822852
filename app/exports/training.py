"""A comparison as training examples, in TRL's conversational formats."""

import re
from collections.abc import Iterator
from typing import Any

from app.comparing.asking import PairReply, plain_prompt
from app.comparing.contest import Contest
from app.comparing.result import PairVerdict, Result
from app.judging.prompts import Prompts

Example = dict[str, Any]

# A student that sees no notes would learn to make them up.
_CITES_NOTES = re.compile(
    r"note-[ab]-is|\b(?:the|these|background) notes\b|\bthird answer|背景笔记|笔记(?:中|里|提到|指出)|第三份回答",
    re.IGNORECASE,
)


def distillation(
    contest: Contest, result: Result, prompts: Prompts, *, mix_vanilla: bool
) -> Iterator[Example]:
    """The plain prompt with the judge's reply, in both orders, for each pair on which the orders agree."""
    for pair in result.pairs:
        informed = any(pair.crowd_judgments or ())
        wanted = informed or (mix_vanilla and contest.applied_strategy in {"crowd", "vanilla"})
        if not wanted or "order_disagreement" in pair.flags or (informed and _cites_notes(pair)):
            continue
        for order in pair.orders:
            winner = {order.a: "A", order.b: "B", None: "tie"}[order.winner]
            reply = PairReply.model_validate({"analysis": order.reasoning, "winner": winner})
            yield {
                "prompt": plain_prompt(prompts, contest, result.language, order.a, order.b).messages,
                "completion": _said("assistant", reply.model_dump_json()),
            }


def best_of_n(contest: Contest, result: Result) -> Iterator[Example]:
    """The question with its best answer, if one text came first and a model put it there."""
    firsts = contest.firsts()
    if len({firsts[answer] for answer in result.best}) == 1 and any(pair.orders for pair in result.pairs):
        yield {
            "prompt": _said("user", contest.question.text),
            "completion": _said("assistant", contest.answers[result.best[0]]),
        }


def preferences(contest: Contest, result: Result) -> Iterator[Example]:
    """Each pair that one answer won in both orders."""
    for pair in result.pairs:
        if pair.orders and pair.winner is not None and pair.loser is not None:
            yield {
                "prompt": _said("user", contest.question.text),
                "chosen": _said("assistant", contest.answers[pair.winner]),
                "rejected": _said("assistant", contest.answers[pair.loser]),
            }


def _cites_notes(pair: PairVerdict) -> bool:
    return any(_CITES_NOTES.search(order.reasoning) for order in pair.orders)


def _said(role: str, content: str) -> list[dict[str, str]]:
    return [{"role": role, "content": content}]
