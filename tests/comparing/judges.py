"""Scripts that make the provider a judge of pairs. An answer states its own worth: `worth 7`."""

import itertools
import re
from typing import get_args

from app.comparing.contest import Strategy

STRATEGIES = get_args(Strategy)
QUESTION = "What is a database index?"
VERDICT_STEPS = (
    "compare",
    "compare_informed",
    "compare_criteria",
    "compare_long",
    "compare_planned",
    "compare_aggregate",
)


def answers(*worths):
    return [f"An answer worth {worth}" for worth in worths]


def worth(text):
    stated = re.search(r"worth (\d+)", text)
    return int(stated[1]) if stated else 0


def tagged(asked):
    """The (tag, text) pairs that the prompt says are real."""
    mark = re.search(r" -([0-9a-f]{6}) ", asked.text)[1]
    return re.findall(rf"<([a-z-]+)-{mark}>\n(.*?)\n</\1-{mark}>", asked.text, re.DOTALL)


def shown(asked):
    return [worth(text) for tag, text in tagged(asked) if tag.startswith("answer-")]


def notes(asked, side):
    """For each note on a side, the worths of the answer that it is on and of the one that it met."""
    found = []
    for tag, text in tagged(asked):
        if tag.startswith(f"note-{side}-is-"):
            x, y = map(int, re.findall(r"has (\d+)", text))
            found.append((x, y) if tag.endswith("x") else (y, x))
    return found


def truly(first, second):
    """0 if the first is better, 1 if the second is, and 2 for a tie."""
    return 0 if first > second else 1 if second > first else 2


def first_place(first, second):
    return 0


def script(provider, prefers=truly, crowd=(10, 20, 30, 40, 50, 60, 70, 80), telling=False):
    """`telling` crowd judgments say in their analysis who won."""

    def verdict(asked):
        a, b = shown(asked)
        return {
            "analysis": f"{asked.step}: A has {a}, B has {b}.",
            "winner": ("A", "B", "tie")[prefers(a, b)],
        }

    def crowd_judgment(asked):
        x, y = shown(asked)
        winner = ("X", "Y", "tie")[prefers(x, y)]
        return {"analysis": f"X has {x}. Y has {y}." + telling * f" So {winner} is better.", "winner": winner}

    written = itertools.cycle(answers(*crowd))
    for step in VERDICT_STEPS:
        provider.on(step, verdict)
    provider.on("crowd_answer", lambda _: next(written))
    provider.on("crowd_judgment", crowd_judgment)
    provider.on("outcome_removal", lambda asked: {"analysis": asked.fenced("analysis").split(" So ")[0]})
    provider.on("compare_plan", {"steps": ["Find its worth.", "Weigh it."]})
    provider.on("reasoning_points", {"points": ["on A", "on B", "on A"]})


async def submit(api, texts, *, params=None, headers=None, **fields):
    body = {"question": QUESTION, "answers": texts, "n": 8, "k": 4} | fields
    return await api.post("/v1/comparisons", json=body, params=params, headers=headers)


async def compare(api, texts, **fields):
    response = await submit(api, texts, **fields)
    assert response.status_code == 201, response.text
    return response.json()


async def dry_run(api, texts, **fields):
    response = await submit(api, texts, params={"dry_run": True}, **fields)
    assert response.status_code == 200, response.text
    return response.json()
