import asyncio
import json
from collections import Counter
from contextlib import aclosing
from pathlib import Path
from typing import Annotated, Self

import typer
from pydantic import ConfigDict, Field, model_validator

from app.assembly import build_pipeline
from app.commands.terminal import progress, validated
from app.errors import InvalidError, JudgeError, RequestError
from app.files.text import decode
from app.judging.pipeline import DEFAULT_POLICY, Pipeline, Submission
from app.judging.question import Language
from app.providers.trail import Trail
from app.settings import load_settings
from app.web.fields import FilledText, Text
from app.web.questions import RubricFields


class ScoredAnswer(RubricFields):
    """A line of the file. Other fields, such as ids, are passed over."""

    model_config = ConfigDict(extra="ignore")

    question: FilledText
    answer: Text
    language: Language | None = None
    contexts: tuple[Text, ...] = ()
    human_score: float = Field(ge=0)
    max_score: float = Field(gt=0)

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        if self.human_score > self.max_score:
            raise ValueError("human_score is above max_score")
        return self

    def submission(self, policy: str) -> Submission:
        question = self.question_with(self.question)
        return Submission(
            question=question,
            answer=self.answer,
            policy=policy,
            language=self.language,
            contexts=self.contexts,
        )


def evaluate(
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="JSON Lines of human-scored answers.")
    ],
    policy: Annotated[str, typer.Option(help="The scoring policy.")] = DEFAULT_POLICY,
    concurrency: Annotated[int, typer.Option(min=1, help="Answers judged at once.")] = 8,
) -> None:
    """Judge human-scored answers and print how well the judge agrees. Nothing is stored.

    Each line has question, answer, human_score, max_score, and reference_answer or key_points.
    """
    answers = _read(file)
    results = asyncio.run(_judge_all(answers, policy, concurrency))
    scored = [line for line, result in results.items() if isinstance(result, float)]
    failures = [result for result in results.values() if isinstance(result, JudgeError)]
    human = [answers[line].human_score / answers[line].max_score * 100 for line in scored]
    typer.echo(f"Answers:    {len(answers)}")
    _print_agreement([result for result in results.values() if isinstance(result, float)], human)
    typer.echo(f"Failures:   {len(failures)}")
    examples = {failure.code: failure for failure in failures}
    for code, count in Counter(failure.code for failure in failures).most_common():
        typer.echo(f"  {count} × {code}: {examples[code]}")
    raise typer.Exit(0 if scored else 1)


def _read(file: Path) -> dict[int, ScoredAnswer]:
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


async def _judge_all(
    answers: dict[int, ScoredAnswer], policy: str, concurrency: int
) -> dict[int, float | JudgeError]:
    submissions = {line: answer.submission(policy) for line, answer in answers.items()}
    results: dict[int, float | JudgeError] = {}
    async with aclosing(build_pipeline(load_settings())) as pipeline:
        _check(pipeline, submissions)
        await pipeline.load()
        waiting = iter(submissions.items())
        with progress() as bar:
            task = bar.add_task("Judging", total=len(submissions))

            async def work() -> None:
                for line, submission in waiting:
                    try:
                        results[line] = (await pipeline.judge(submission, Trail())).verdict.percent
                    except JudgeError as error:
                        results[line] = error
                    bar.advance(task)

            await asyncio.gather(*(work() for _ in range(concurrency)))
    return results


def _check(pipeline: Pipeline, submissions: dict[int, Submission]) -> None:
    for line, submission in submissions.items():
        try:
            pipeline.check(submission)
        except RequestError as error:
            raise InvalidError(f"Line {line}: {error}") from None


def _print_agreement(judge: list[float], human: list[float]) -> None:
    # SciPy takes a second to import, which no other command should pay.
    from scipy import stats

    varies = len(set(judge)) > 1 and len(set(human)) > 1
    for name, correlation in (("Pearson:", stats.pearsonr), ("Spearman:", stats.spearmanr)):
        figure = (
            f"{correlation(judge, human).statistic:.3f}" if varies else "undefined: the scores do not vary"
        )
        typer.echo(f"{name:<12}{figure}")
    errors = [abs(ours - theirs) for ours, theirs in zip(judge, human, strict=True)]
    typer.echo(
        f"Mean error: {f'{sum(errors) / len(errors):.1f} points of 100' if errors else 'undefined: no scores'}"
    )
