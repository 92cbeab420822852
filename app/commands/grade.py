import asyncio
import math
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.table import Table

from app import logs
from app.batches.schemas import BatchOptions
from app.commands.grade_file import grade_file
from app.commands.terminal import console, plain, validated
from app.errors import InvalidError
from app.judgments.schemas import Judgment, JudgmentRequest
from app.judgments.service import Judgments
from app.runtime import open_runtime
from app.settings import load_settings


def grade(
    file: Annotated[Path | None, typer.Argument(help="Many answers, as CSV, xlsx or JSON Lines.")] = None,
    question: Annotated[str | None, typer.Option("--question", "-q")] = None,
    answer: Annotated[
        str | None, typer.Option("--answer", "-a", help="The answer, or - for standard input.")
    ] = None,
    reference: Annotated[str | None, typer.Option("--reference", "-r", help="A full-marks answer.")] = None,
    key_point: Annotated[list[str] | None, typer.Option("--key-point", "-k", help="Repeat for each.")] = None,
    kind: Annotated[str | None, typer.Option("--type", help="fact or open. Inferred if left out.")] = None,
    required_count: Annotated[int | None, typer.Option(help="The items an open question asks for.")] = None,
    policy: Annotated[str | None, typer.Option(help="The scoring policy.")] = None,
    language: Annotated[str | None, typer.Option(help="en or zh, for the feedback.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the judgment as the API gives it.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="FILE: write .csv or .jsonl.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="FILE: its encoding, where that cannot be told.")
    ] = None,
    column: Annotated[list[str] | None, typer.Option(help="FILE: COLUMN=FIELD. Repeat for each.")] = None,
    again: Annotated[
        bool, typer.Option("--again", help="FILE: start a new batch, and do not resume.")
    ] = False,
) -> None:
    """Judge one answer, or a file of them, and store the judgments. Exits with 1 if any has no score.

    An interrupted file resumes when the command is run again.
    """
    logs.configure("warning")
    if file:
        if question or answer or reference or key_point or kind or required_count or language:
            raise InvalidError("With a FILE, the questions and answers come from its columns.")
        options = validated(BatchOptions, {"policy": policy, "encoding": encoding, "column": column or []})
        batch = asyncio.run(grade_file(file, options, output, as_json=as_json, again=again))
        raise typer.Exit(0 if batch.progress.completed == batch.total else 1)
    if question is None or answer is None or output or encoding or column or again:
        raise InvalidError(
            "Give a FILE, or else --question and --answer with none of the options for a FILE."
        )
    fields = {
        "question": question,
        "answer": sys.stdin.read() if answer == "-" else answer,
        "reference_answer": reference,
        "key_points": key_point,
        "type": kind,
        "required_count": required_count,
        "policy": policy,
        "language": language,
    }
    judgment = asyncio.run(_judge(validated(JudgmentRequest, fields)))
    if as_json:
        typer.echo(judgment.model_dump_json(indent=2))
    elif judgment.failure:
        typer.echo(f"Failed ({judgment.failure.code}): {plain(judgment.failure.message)}", err=True)
        typer.echo(f"The answer is kept as judgment {judgment.id}.", err=True)
    else:
        _show(judgment)
    raise typer.Exit(1 if judgment.failure else 0)


async def _judge(request: JudgmentRequest) -> Judgment:
    async with open_runtime(load_settings()) as runtime:
        return await runtime.of(Judgments).create(request, wait=math.inf)


def _show(judgment: Judgment) -> None:
    out = console()
    out.print(
        f"Score: {round(judgment.score or 0, 2):g} of {judgment.max_score:g} ({judgment.percent:g}%)",
        style="bold",
    )
    table = Table("", "Point", "Score", "Evidence", "Why", box=box.SIMPLE_HEAD)
    for column in table.columns:
        column.overflow = "fold"
    for point in judgment.analysis:
        earned = f"{round(point.weight * point.credit, 2):g}/{point.weight:g}"
        table.add_row(
            "✓" if point.hit else "·", plain(point.point), earned, plain(point.evidence), plain(point.reason)
        )
    for error in judgment.error_analysis:
        table.add_row(
            "✗", "Wrong statement", f"-{error.penalty:g}", plain(error.evidence), plain(error.reason)
        )
    if table.rows:
        out.print(table)
    out.print(f"Reasoning: {plain(judgment.reasoning)}")
    out.print(f"Feedback: {plain(judgment.feedback)}")
    if judgment.flags:
        out.print(f"Flags: {', '.join(judgment.flags)}")
    by = f"{judgment.judge.kind} judge {judgment.judge.model or ''}".strip() if judgment.judge else ""
    out.print(f"Judgment {judgment.id}: {judgment.type} question, {judgment.policy}, {by}", style="dim")
