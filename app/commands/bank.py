import asyncio
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from app import logs
from app.commands.terminal import plain, validated
from app.errors import InvalidError
from app.files.limits import bytes_of
from app.files.reader import format_of
from app.files.rows import place
from app.questions.exporting import Exporter
from app.questions.importing import BadRowsError, Importer
from app.questions.schemas import ExportQuery, ImportOptions, ImportReport
from app.runtime import open_runtime
from app.settings import load_settings

_SHOWN = 20
_FORMATS = "json, jsonl, yaml, csv, tsv, xlsx or md"


def register(cli: typer.Typer, export: typer.Typer) -> None:
    cli.command("import")(import_questions)
    export.command("questions")(export_questions)


def import_questions(
    file: Annotated[Path, typer.Argument(help=f"A file whose name ends in {_FORMATS}.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would happen.")] = False,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Import the good rows only.")
    ] = False,
    encoding: Annotated[str | None, typer.Option(help="If not UTF-8, UTF-16 or GBK.")] = None,
    column: Annotated[
        list[str] | None, typer.Option(help="COLUMN=FIELD, or COLUMN= to leave one out. Repeat for each.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as the API gives it.")] = False,
) -> None:
    """Import a question bank. If a row is bad, imports nothing and exits with 1."""
    fields = {
        "dry_run": dry_run,
        "skip_bad_rows": skip_bad_rows,
        "encoding": encoding,
        "column": column or [],
    }
    logs.configure("warning")
    report = asyncio.run(_import(file, validated(ImportOptions, fields)))
    refused = bool(report.bad) and not skip_bad_rows
    for line in [report.model_dump_json(indent=2)] if as_json else _lines(report, refused):
        typer.echo(plain(line))
    if refused:
        typer.echo(
            f"Nothing {'would be' if dry_run else 'was'} imported. Correct the bad rows, or pass --skip-bad-rows.",
            err=True,
        )
        raise typer.Exit(1)


async def _import(file: Path, options: ImportOptions) -> ImportReport:
    async with open_runtime(load_settings()) as runtime:
        try:
            return await runtime.of(Importer).run(
                lambda: asyncio.to_thread(bytes_of, file), file.name, options
            )
        except BadRowsError as error:
            return error.report


def _lines(report: ImportReport, refused: bool) -> Iterator[str]:
    yield from (f"Note: {note}" for note in report.notes)
    for warning in report.warnings[:_SHOWN]:
        yield f"Warning: {place(warning.sheet, warning.row)}: {warning.message}"
    if report.warning_count > _SHOWN:
        yield f"Warnings not shown: {report.warning_count - _SHOWN}. --json lists more."
    for change in report.changes[:_SHOWN] if report.dry_run else ():
        name = change.external_id or change.id or "a question"
        yield f"{place(change.sheet, change.row)} would {change.action} {name}."
    yield from (f"Bad: {place(error.sheet, error.row)}: {error.message}" for error in report.errors)
    made = "{} to create, {} to update" if report.dry_run or refused else "{} created, {} updated"
    counts = f"{made.format(report.created, report.updated)}, {report.unchanged} unchanged, {report.bad} bad."
    yield f"Dry run: {counts}" if report.dry_run else counts


def export_questions(
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    kind: Annotated[
        str | None, typer.Option("--format", help=f"{_FORMATS}. Default: by the file's name, else json.")
    ] = None,
    topic: Annotated[str | None, typer.Option(help="Only this topic.")] = None,
    difficulty: Annotated[str | None, typer.Option(help="Only this difficulty.")] = None,
    tag: Annotated[str | None, typer.Option(help="Only questions with this tag.")] = None,
) -> None:
    """Write the active questions as a file that imports to the same bank."""
    kind = kind or (format_of(output.name) if output else "json")
    if kind is None:
        raise InvalidError(f"End the file's name in {_FORMATS}, or pass --format.")
    wanted = validated(ExportQuery, {"format": kind, "topic": topic, "difficulty": difficulty, "tag": tag})
    logs.configure("warning")
    chunks = asyncio.run(_export(wanted))
    if output is None:
        sys.stdout.buffer.writelines(chunks)
        return
    data = b"".join(chunks)
    try:
        output.write_bytes(data)
    except OSError as error:
        raise InvalidError(f"Cannot write {output}: {error.strerror}.") from None


async def _export(wanted: ExportQuery) -> Iterator[bytes]:
    async with open_runtime(load_settings()) as runtime:
        return await runtime.of(Exporter).chunks(wanted)
