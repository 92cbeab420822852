"""The graded answers that the local judge is fitted to and measured on."""

import json
import random
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from app.judging.pipeline import Submission
from app.judging.question import KeyPoint, Question

HERE = Path(__file__).parent
EXAMPLES = "examples"


@dataclass(frozen=True)
class Answer:
    source: str
    question_id: str
    submission: Submission
    human: float | None = None
    """A person's score, from 0 to 1."""
    kind: str = ""
    band: tuple[float, float] | None = None
    marks: str = ""
    """For each key point: + made, - not made, x contradicted."""

    def by_reference(self):
        """The same answer, with its question's key points left for the judge to derive."""
        question = self.submission.question.model_copy(update={"key_points": ()})
        submission = self.submission.model_copy(update={"question": question})
        return replace(self, source=f"{self.source}, reference only", submission=submission, marks="")


def from_folder(folder, sample):
    """A seeded sample of each JSON Lines file that holds human scores or fair bands."""
    answers = []
    for path in sorted(folder.glob("*.jsonl")):
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
        random.Random(0).shuffle(rows)
        answers += [
            _answer(path.stem, row) for row in rows[:sample] if {"human_score", "min_percent"} & set(row)
        ]
    banded = [answer for answer in answers if answer.band and answer.submission.question.type == "fact"]
    return answers + [answer.by_reference() for answer in banded if answer.submission.question.reference]


def _answer(source, row):
    question = Question(
        text=row["question"],
        reference=row.get("reference_answer"),
        key_points=tuple(KeyPoint(text=text) for text in row.get("key_points") or ()),
        type=row.get("type"),
        required_count=row.get("required_count"),
    )
    return Answer(
        source,
        row["question_id"],
        Submission(question=question, answer=row["answer"]),
        row["human_score"] / row["max_score"] if "human_score" in row else None,
        row.get("kind", ""),
        (row["min_percent"], row["max_percent"]) if "min_percent" in row else None,
        "".join("+" if hit else "-" for hit in row.get("expected_hits") or ()),
    )


def examples():
    """The model-written examples. Each question also gets answers to others, and replies that say nothing."""
    non_answers = _toml("non_answers")
    for language in ("en", "zh"):
        questions = _toml(f"examples_{language}")["questions"]
        for entry in questions:
            points, nothing = (
                tuple(KeyPoint(text=text) for text in entry["points"]),
                "-" * len(entry["points"]),
            )
            elsewhere = [
                text
                for other in questions
                for kind, _, text in other["answers"]
                if other is not entry and kind in ("paraphrase", "extra")
            ]
            added = [
                (kind, nothing, text)
                for kind, texts, count in (("elsewhere", elsewhere, 2), ("none", non_answers[language], 6))
                for text in random.Random(entry["question"]).sample(texts, count)
            ]
            question = Question(text=entry["question"], key_points=points)
            for kind, marks, text in entry["answers"] + added:
                submission = Submission(question=question, answer=text)
                yield Answer(EXAMPLES, entry["question"], submission, kind=kind, marks=marks)


def _toml(name):
    return tomllib.loads((HERE / f"{name}.toml").read_text(encoding="utf-8"))
