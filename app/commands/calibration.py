import asyncio
import math
from collections.abc import Awaitable, Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from pydantic import BaseModel

from app import logs
from app.calibration.agreement.schemas import AgreementQuery, AgreementReport
from app.calibration.agreement.service import Agreements
from app.calibration.labels.importing import LabelImporter
from app.calibration.labels.schemas import LabelImportOptions
from app.calibration.schemas import DEFAULT_REVIEW_WIDTH, CalibrationRequest
from app.calibration.service import Calibrations
from app.calibration.trials.schemas import GoldenRequest, Trial
from app.calibration.trials.service import Trials
from app.commands.agreement_text import agreement_lines, group_lines, line
from app.commands.evaluate import MISSED
from app.commands.terminal import plain, validated
from app.errors import InvalidError
from app.files import reader
from app.files.limits import bytes_of
from app.files.names import Fields
from app.judging.pipeline import DEFAULT_POLICY
from app.runtime import Runtime, open_runtime
from app.settings import load_settings

T = TypeVar("T")
AsJson = Annotated[bool, typer.Option("--json", help="Print it as the API gives it.")]

_CONTEXTS = Fields(
    aliases={"question_id": ("id", "题号", "编号"), "contexts": ("context", "passage", "上下文", "检索结果")},
    required=("question_id",),
    lists=("contexts",),
)


def register(cli: typer.Typer, export: typer.Typer) -> None:
    for command in (import_labels, agreement, calibrate, golden):
        cli.command()(command)


def import_labels(
    file: Annotated[
        Path, typer.Argument(help="A spreadsheet with judgment_id, rater, and percent or score.")
    ],
    rater: Annotated[str | None, typer.Option(help="For the rows that name none.")] = None,
    encoding: Annotated[str | None, typer.Option(help="If not UTF-8, UTF-16 or GBK.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="COLUMN=FIELD. Repeat for each.")] = None,
    as_json: AsJson = False,
) -> None:
    """Import people's scores for stored judgments. If a row is bad, imports nothing and exits with 1."""
    options = validated(LabelImportOptions, {"rater": rater, "encoding": encoding, "column": column or []})
    data = bytes_of(file)
    done = _run(lambda runtime: runtime.of(LabelImporter).run(data, file.name, options))
    summary = f"Imported {done.imported}; {done.unchanged} unchanged; {done.unscored} with no score."
    _print(done, as_json, [summary, *done.notes])


def agreement(
    policy: Annotated[str | None, typer.Option(help="Only this policy's judgments.")] = None,
    judge_version: Annotated[str | None, typer.Option(help="Only this judge version's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print how far the judge agrees with the stored labels."""
    query = validated(AgreementQuery, {"policy": policy, "judge_version": judge_version})
    report = _run(lambda runtime: runtime.of(Agreements).report(query))
    _print(report, as_json, _agreement_lines(report))


def calibrate(
    policy: Annotated[str | None, typer.Option(help="The default is the one with the most labels.")] = None,
    review_width: Annotated[
        float, typer.Option(help="A wider interval flags needs_review.")
    ] = DEFAULT_REVIEW_WIDTH,
    as_json: AsJson = False,
) -> None:
    """Fit a calibration to the stored labels. It becomes active if it beats the raw score."""
    request = validated(CalibrationRequest, {"policy": policy, "review_width": review_width})
    done = _run(lambda runtime: runtime.of(Calibrations).create(request, math.inf))
    state = "active" if done.active else "not active"
    _print(
        done,
        as_json,
        [f"Calibration {done.version} of {done.policy} ({done.id}) is {state}.", done.reason or ""],
    )
    raise typer.Exit(1 if done.failure else 0)


def golden(
    policy: Annotated[str, typer.Option(help="The scoring policy.")] = DEFAULT_POLICY,
    topic: Annotated[str | None, typer.Option(help="Only this topic's questions.")] = None,
    contexts: Annotated[
        Path | None, typer.Option(help="Retrieved passages: a file with question_id and contexts.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Judge each bank question's reference. Exits with 3 unless all get full marks."""
    fields = {"policy": policy, "topic": topic, "contexts": _contexts(contexts) if contexts else {}}
    request = validated(GoldenRequest, fields)
    trial = _run(lambda runtime: runtime.of(Trials).golden(request, math.inf))
    _print(trial, as_json, _golden_lines(trial))
    raise typer.Exit(0 if trial.golden and trial.golden.full_marks == sum(trial.repeats.values()) else MISSED)


def _run(work: Callable[[Runtime], Awaitable[T]]) -> T:
    async def opened() -> T:
        async with open_runtime(load_settings()) as runtime:
            return await work(runtime)

    logs.configure("warning")
    return asyncio.run(opened())


def _print(result: BaseModel, as_json: bool, lines: Iterable[str]) -> None:
    typer.echo(plain(result.model_dump_json(indent=2) if as_json else "\n".join(lines)))


def _contexts(file: Path) -> dict[str, list[Any]]:
    """A question may have one row for all its passages, or a row for each."""
    found: dict[str, list[Any]] = {}
    for row in reader.read(bytes_of(file), file.name, _CONTEXTS).rows:
        key, passages = row.values.get("question_id"), row.values.get("contexts")
        if row.fault or key is None or "contexts" not in row.values:
            raise InvalidError(f"{row.place}: {row.fault or 'It needs `question_id` and `contexts`.'}")
        found.setdefault(str(key), []).extend(
            passages if isinstance(passages, list) else filter(None, [passages])
        )
    return found


def _agreement_lines(report: AgreementReport) -> Iterator[str]:
    yield line("Labels", f"{report.labels} picked at random, {report.doubtful_labels} as doubtful")
    yield from [report.message] if report.message else [*agreement_lines(report), *group_lines(report)]


def _golden_lines(trial: Trial) -> Iterator[str]:
    report = trial.golden
    assert report is not None
    yield line("Full marks", f"{report.full_marks} of {len(report.questions)}")
    for name, mean in (("Context recall", report.context_recall), ("Faithfulness", report.faithfulness)):
        if mean.value is not None:
            yield line(name, f"{mean.value:.2f} over {mean.questions} questions")
    for question in report.questions:
        signals = {"context recall": question.context_recall, "faithfulness": question.faithfulness}
        measured = "".join(f", {name} {value:.2f}" for name, value in signals.items() if value is not None)
        if measured or not question.full_marks:
            yield f"  {question.percent:g}%{measured}: {' '.join(question.question.split())[:70]}"
            yield from (f"    Missed: {point}" for point in question.missed)
            yield from (f"    Taken for wrong: {error}" for error in question.errors)
    yield line("Skipped", f"{len(report.skipped)} with no reference")
    yield line("Failures", len(trial.failures))
    yield from (f"  {failure.question_id}: {failure.code}" for failure in trial.failures)
