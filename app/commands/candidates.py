import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, TypeVar
from uuid import UUID

import typer

from app import logs
from app.commands.terminal import plain
from app.errors import InvalidError
from app.interviews import printable
from app.interviews.service import Interviews
from app.privacy.service import Privacy
from app.runtime import Runtime, open_runtime
from app.settings import load_settings

T = TypeVar("T")

CandidateId = Annotated[str, typer.Argument(metavar="CANDIDATE_ID")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", dir_okay=False, help="The default is standard output.")
]


def register(cli: typer.Typer, export: typer.Typer) -> None:
    cli.command()(erase)
    export.command()(candidate)
    export.command()(report)


def erase(
    candidate_id: CandidateId, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Erase a candidate's words and id everywhere. It cannot be undone."""
    if not yes:
        typer.confirm(f"Erase all that is held on {plain(candidate_id)}?", abort=True)
    erased = _run(lambda runtime: runtime.of(Privacy).erase_candidate(candidate_id)).erased
    typer.echo("Erased " + ", ".join(f"{kind}: {count}" for kind, count in erased.items()))


def candidate(candidate_id: CandidateId, output: Output = None) -> None:
    """Write all that is held on a candidate, as JSON."""
    _write(_run(lambda runtime: runtime.of(Privacy).export(candidate_id)).model_dump_json(indent=2), output)


def report(
    interview_id: Annotated[UUID, typer.Argument(metavar="INTERVIEW_ID")], output: Output = None
) -> None:
    """Write an interview's report: as JSON, or as a printable page if the output ends in .html."""
    found = _run(lambda runtime: runtime.of(Interviews).report(interview_id))
    as_page = output and output.suffix.lower() in {".html", ".htm"}
    _write(printable.page(found) if as_page else found.model_dump_json(indent=2), output)


def _run(work: Callable[[Runtime], Awaitable[T]]) -> T:
    async def run() -> T:
        async with open_runtime(load_settings()) as runtime:
            return await work(runtime)

    logs.configure("warning")
    return asyncio.run(run())


def _write(text: str, output: Path | None) -> None:
    if output is None:
        typer.echo(text)
        return
    try:
        output.write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        raise InvalidError(f"Cannot write {output}: {error.strerror}.") from None
    typer.echo(f"Wrote {output}.", err=True)
