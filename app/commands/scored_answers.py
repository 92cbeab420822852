"""A file of human-scored answers, and what a judge makes of them."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from app.calibrating.answers import question_key, tokens
from app.calibrating.report import Pair
from app.commands.terminal import progress, validated
from app.errors import InvalidError, JudgeError, RequestError
from app.files.text import decode
from app.judging.pipeline import Pipeline, Submission
from app.judging.question import Language
from app.judging.verdict import Outcome
from app.providers.trail import Trail
from app.web.fields import FilledText, Text
from app.web.questions import RubricFields

Score = Annotated[float, Field(ge=0)]


class ScoredAnswer(RubricFields):
    """A line of the file. Other fields, such as ids, are passed over."""

    model_config = ConfigDict(extra="ignore")

    question: FilledText
    answer: Text
    language: Language | None = None
    contexts: tuple[Text, ...] = ()
    human_score: Score
    max_score: float = Field(gt=0)
    human_scores: list[Score] | None = None
    point_hits: list[bool | None] | None = None

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        if self.human_score > self.max_score:
            raise ValueError("human_score is above max_score")
        if self.point_hits and len(self.point_hits) != len(self.key_points or ()):
            raise ValueError("point_hits needs one mark for each of key_points")
        return self

    @property
    def percent(self) -> float:
        return self.human_score / self.max_score * 100

    def submission(self, policy: str) -> Submission:
        question = self.question_with(self.question)
        return Submission(
            question=question,
            answer=self.answer,
            policy=policy,
            language=self.language,
            contexts=self.contexts,
        )

    def pair(self, outcome: Outcome) -> Pair:
        hits = {point.point: point.hit for point in outcome.verdict.analysis if point.listed}
        marked = zip(self.key_points or (), self.point_hits or (), strict=False)
        return Pair(
            judge=outcome.verdict.percent,
            human=self.percent,
            raters={
                str(at): score / self.max_score * 100 for at, score in enumerate(self.human_scores or ())
            },
            length=len(tokens(self.answer)),
            marks=[(hits[p.text], mark) for p, mark in marked if mark is not None and p.text in hits],
            groups={
                "type": outcome.rubric.type,
                "language": outcome.language,
                "question": question_key(self.question_with(self.question)),
            },
        )


@dataclass
class Pass:
    """One judging of the answers, by line number."""

    outcomes: dict[int, Outcome] = field(default_factory=dict)
    failures: list[JudgeError] = field(default_factory=list)
    calls: int = 0
    tokens: int = 0
    cost: float | None = 0
    """None once any tokens have no price."""

    def count(self, trail: Trail) -> None:
        for call in trail.calls:
            used = (call.input_tokens or 0) + (call.output_tokens or 0)
            self.calls += not call.cached
            self.tokens += used
            unknown = self.cost is None or (call.cost is None and used)
            self.cost = None if unknown else (self.cost or 0) + (call.cost or 0)


def read_answers(file: Path) -> dict[int, ScoredAnswer]:
    """The answers by line number. The whole file is checked before any is judged."""
    answers = {}
    for number, line in enumerate(decode(file.read_bytes()).split("\n"), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InvalidError(f"Line {number} is not a JSON object: {error}") from None
        answers[number] = validated(ScoredAnswer, fields, f"Line {number}: ")
    if not answers:
        raise InvalidError(f"{file} holds no answers.")
    return answers


def check(pipeline: Pipeline, answers: Mapping[int, ScoredAnswer], policy: str) -> None:
    for line, answer in answers.items():
        try:
            pipeline.check(answer.submission(policy))
        except RequestError as error:
            raise InvalidError(f"Line {line}: {error}") from None


async def judge_all(
    pipeline: Pipeline, answers: Mapping[int, ScoredAnswer], policy: str, concurrency: int
) -> Pass:
    done, waiting = Pass(), iter(answers.items())
    with progress() as bar:
        task = bar.add_task("Judging", total=len(answers))

        async def work() -> None:
            for line, answer in waiting:
                trail = Trail(fresh=True)
                try:
                    done.outcomes[line] = await pipeline.judge(answer.submission(policy), trail)
                except JudgeError as error:
                    done.failures.append(error)
                done.count(trail)
                bar.advance(task)

        await asyncio.gather(*(work() for _ in range(concurrency)))
    done.outcomes = dict(sorted(done.outcomes.items()))
    return done
