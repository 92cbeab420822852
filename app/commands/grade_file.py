"""`grade FILE`: a batch that this process judges itself, with its own settings."""

import hashlib
import sys
from contextlib import nullcontext
from pathlib import Path
from uuid import UUID, uuid4

import typer

from app.background import rows_at_once
from app.batches import results
from app.batches.schemas import Batch, BatchOptions, BatchResult
from app.batches.service import Batches
from app.commands.terminal import plain, progress
from app.errors import InvalidError
from app.files.limits import bytes_of
from app.files.rows import place
from app.judging.once import digest
from app.judgments.service import Judgments
from app.runtime import open_runtime
from app.settings import load_settings

_REFRESH_SECONDS = 0.5


async def grade_file(
    file: Path, options: BatchOptions, output: Path | None, *, as_json: bool, again: bool
) -> Batch:
    data = bytes_of(file)
    _check(output, file)
    async with open_runtime(load_settings()) as runtime:
        # The same file for the same judges is the same batch, which is how a run resumes.
        judges = [offer.identity for offer in runtime.pipeline.offers.values()]
        key = digest(hashlib.sha256(data).hexdigest(), options, judges, uuid4() if again else None)
        batches = Batches(runtime, lane := f"file-{key[:16]}")
        batch_id = await batches.upload(data, file.name, options, key)
        await batches.retry(batch_id, pending_too=True)
        if (batch := await batches.get(batch_id)).progress.pending:
            await runtime.pipeline.load()
            runtime.of(Judgments).recover()
            runtime.runner.work({lane: rows_at_once(runtime)})
            batch = await _follow(batches, batch)
        await _write(batches, batch_id, output, as_json)
    counts = ", ".join(f"{count} {status}" for status, count in batch.progress if count)
    for line in (*batch.notes, f"Batch {batch.id}: {counts}."):
        typer.echo(plain(line), err=True)
    if batch.progress.failed:
        typer.echo("Run the same command to try the failed rows again.", err=True)
    return batch


def _check(output: Path | None, file: Path) -> None:
    if output is None:
        return
    if output.suffix.lower() not in {".csv", ".jsonl"}:
        raise InvalidError("--output must end in .csv or .jsonl.")
    if not output.parent.is_dir():
        raise InvalidError(f"--output: there is no folder {output.parent}.")
    if output.exists() and output.samefile(file):
        raise InvalidError("--output would overwrite the answers.")


async def _follow(batches: Batches, batch: Batch) -> Batch:
    with progress() as bar:
        task = bar.add_task("Judging", total=batch.total)
        while True:
            bar.update(task, completed=batch.total - batch.progress.pending)
            if batch.status != "pending":
                return batch
            batch = await batches.get(batch.id, _REFRESH_SECONDS)


async def _write(batches: Batches, batch_id: UUID, output: Path | None, as_json: bool) -> None:
    pages = batches.results(batch_id)
    if output is None and not as_json:
        async for page in pages:
            typer.echo("\n".join(map(_line, page)))
        return
    with output.open("wb") if output else nullcontext(sys.stdout.buffer) as file:
        async for chunk in results.lines(
            pages, "csv" if output and output.suffix.lower() == ".csv" else "jsonl"
        ):
            file.write(chunk)


def _line(result: BatchResult) -> str:
    judgment, error = result.judgment, result.error
    if judgment and judgment.percent is not None:
        flags = f" [{', '.join(judgment.flags)}]" if judgment.flags else ""
        said = f"{judgment.percent:g}%{flags} {judgment.feedback}"
    else:
        said = f"{result.status} ({error.code}): {error.message}" if error else result.status
    return " ".join(plain(f"{place(result.sheet, result.row)}: {said}").split())
