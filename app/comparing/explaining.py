"""A comparison's `reasoning`: the judge's own words on the pair that decided it, and what code has to add."""

from collections.abc import Sequence

from app.comparing.critiques import Note
from app.comparing.result import OrderVerdict, PairVerdict
from app.judging.question import Language

_PHRASES: dict[str, dict[Language, str]] = {
    "same": {"en": "The answers are the same.", "zh": "各份回答完全相同。"},
    "all_empty": {"en": "No answer was given.", "zh": "都没有作答。"},
    "empty": {"en": "An empty answer loses to any other.", "zh": "空白的回答输给任何其他回答。"},
    "best": {"en": "Answer {0} did best, counting from 0.", "zh": "回答 {0} 的成绩最好（从 0 起编号）。"},
    "shared": {
        "en": "Answers {0} share first place, counting from 0.",
        "zh": "回答 {0} 并列第一（从 0 起编号）。",
    },
    "note": {
        "en": "Here {0} is the answer being judged, and the other is not the candidate's. {1}",
        "zh": "以下的 {0} 是被评的回答，另一份不是候选人写的。{1}",
    },
    "disagreed": {
        "en": "The verdict changed with the order of the two answers, so this pair is a tie.",
        "zh": "两份回答调换顺序后结论不同，因此这一对判为平局。",
    },
    "order": {
        "en": "With answer {0} as A and answer {1} as B: {2}",
        "zh": "以回答 {0} 为 A、回答 {1} 为 B：{2}",
    },
}


def introduced(language: Language, note: Note) -> str:
    """A note for a prompt that shows one answer, and so has no tags to say which is which."""
    return _PHRASES["note"][language].format(note.label, note.text)


def explain(
    language: Language, groups: Sequence[Sequence[int]], pairs: Sequence[PairVerdict], answers: int
) -> str:
    """`groups` are the places of the answers that are not empty, best first, among `answers` in all."""

    def say(phrase: str, *values: object) -> str:
        return _PHRASES[phrase][language].format(*values)

    def labelled(order: OrderVerdict) -> str:
        return say("order", order.a, order.b, order.reasoning)

    if not groups:
        return say("all_empty")
    judged = [pair for pair in pairs if pair.orders]
    if not judged:
        return say("empty" if pairs else "same")
    place = {answer: number for number, group in enumerate(groups) for answer in group}
    # Of the pairs that are placed highest, the last: in a knockout that is the final.
    pair = min(reversed(judged), key=lambda pair: sorted(place.get(i, answers) for i in pair.answers))
    best = groups[0]
    parts = [say("shared" if best[1:] else "best", ", ".join(map(str, best)))] if answers > 2 else []
    if "order_disagreement" in pair.flags:
        parts += [say("disagreed"), *map(labelled, pair.orders)]
    else:
        parts.append(labelled(pair.orders[0]) if answers > 2 else pair.orders[0].reasoning)
    return "\n\n".join(parts)
