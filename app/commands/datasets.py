"""The exports of judgments and comparisons."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO
from uuid import UUID, uuid4

import typer

from app import logs
from app.commands.terminal import validated
from app.errors import InvalidError
from app.exports.schemas import DistillationQuery, ExportQuery, JudgmentExportQuery, JudgmentFormat
from app.exports.service import Exports
from app.judgments.schemas import Status
from app.runtime import open_runtime
from app.settings import load_settings

Output = Annotated[
    Path | None, typer.Option("--output", "-o", dir_okay=False, help="The default is standard output.")
]
QuestionId = Annotated[UUID | None, typer.Option(help="Only this bank question.")]
After = Annotated[str | None, typer.Option(help="A date or time, inclusive; UTC unless it says otherwise.")]
Before = Annotated[str | None, typer.Option(help="A date or time, exclusive.")]


def register(cli: typer.Typer, export: typer.Typer) -> None:
    for command in (judgments, distillation, best_of_n, preferences):
        export.command()(command)


def judgments(
    output: Output = None,
    format: Annotated[
        JudgmentFormat | None, typer.Option(help="The default is csv for a .csv file, else jsonl.")
    ] = None,
    labelled: Annotated[bool, typer.Option("--labelled", help="Only those that have a label.")] = False,
    status: Annotated[Status | None, typer.Option(help="Only those with this status.")] = None,
    interview_id: Annotated[str | None, typer.Option(help="Only this interview.")] = None,
    question_id: QuestionId = None,
    created_after: After = None,
    created_before: Before = None,
) -> None:
    """Write judgments with their labels, as JSON Lines, CSV or a RAGAS data set."""
    fields = _filters(question_id, created_after, created_before) | {
        "format": format or ("csv" if output and output.suffix.lower() == ".csv" else "jsonl"),
        "labelled": labelled,
        "status": status,
        "interview_id": interview_id,
    }
    wanted = validated(JudgmentExportQuery, fields)
    _write(lambda exports: exports.judgments(wanted), output)


def distillation(
    output: Output = None,
    mix_vanilla: Annotated[
        bool, typer.Option("--mix-vanilla", help="Add reasoning that had no crowd.")
    ] = False,
    question_id: QuestionId = None,
    created_after: After = None,
    created_before: Before = None,
) -> None:
    """Write data to train a small judge: the plain prompt with the crowd-informed reasoning."""
    fields = _filters(question_id, created_after, created_before) | {"mix_vanilla": mix_vanilla}
    wanted = validated(DistillationQuery, fields)
    _write(lambda exports: exports.distillation(wanted), output)


def best_of_n(
    output: Output = None,
    question_id: QuestionId = None,
    created_after: After = None,
    created_before: Before = None,
) -> None:
    """Write fine-tuning data: each comparison's question with its best answer."""
    wanted = validated(ExportQuery, _filters(question_id, created_after, created_before))
    _write(lambda exports: exports.best_of_n(wanted), output)


def preferences(
    output: Output = None,
    question_id: QuestionId = None,
    created_after: After = None,
    created_before: Before = None,
) -> None:
    """Write preference pairs: the question, the chosen answer and the rejected one."""
    wanted = validated(ExportQuery, _filters(question_id, created_after, created_before))
    _write(lambda exports: exports.preferences(wanted), output)


def _filters(question_id: UUID | None, after: str | None, before: str | None) -> dict[str, object]:
    return {"question_id": question_id, "created_after": after, "created_before": before}


def _write(chunks: Callable[[Exports], AsyncIterator[bytes]], output: Path | None) -> None:
    async def copy(file: BinaryIO) -> int:
        written = 0
        async with open_runtime(load_settings()) as runtime:
            async for chunk in chunks(runtime.of(Exports)):
                written += file.write(chunk)
        return written

    logs.configure("warning")
    if output is None:
        written = asyncio.run(copy(sys.stdout.buffer))
    else:
        with _replacing(output) as file:
            written = asyncio.run(copy(file))
        typer.echo(f"Wrote {output}.", err=True)
    if not written:
        typer.echo("Nothing that is stored qualifies, so the export is empty.", err=True)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """An export that breaks off leaves no part that could pass for the whole, and spoils no earlier one."""
    target = path.resolve()
    is_device = path.exists() and not path.is_file()
    part = path if is_device else target.with_name(f".{uuid4().hex}.part")
    try:
        with part.open("wb") as file:
            yield file
        if not is_device:
            part.replace(target)
    except OSError as error:
        raise InvalidError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if not is_device and part.exists():
            part.unlink()
