import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing

import typer

from app.assembly import build_pipeline
from app.checks import cases, models
from app.checks.results import Result
from app.commands.terminal import plain
from app.judging.pipeline import DEFAULT_POLICY, Pipeline
from app.settings import load_settings


def check() -> None:
    """Try the configured models, and a handful of answers on each. Exits with 1 if anything fails."""
    failed = asyncio.run(_report())
    if failed:
        typer.echo(f"\n{failed} failed. Do not score candidates with a model that fails here.")
    else:
        typer.echo("\nNothing failed. To learn how far to trust the scores, run `answer-judge evaluate`.")
    raise typer.Exit(1 if failed else 0)


async def _report() -> int:
    failed = 0
    async with aclosing(build_pipeline(load_settings())) as pipeline:
        async for line in _lines(pipeline):
            if isinstance(line, Result):
                failed += line.status == "FAIL"
                line = f"  {line.status:<5} {line.subject:<20} {line.text}"
            typer.echo(plain(line))
    return failed


async def _lines(pipeline: Pipeline) -> AsyncIterator[str | Result]:
    if local := pipeline.roster.local:
        yield f"Local judge: {local.model}"
        for trial in cases.trials():
            yield await trial.put_to(pipeline)
    for name, chat in pipeline.roster.chats.items():
        yield f"Model `{name}`: {chat.spec.model} ({chat.spec.provider})"
        usable = True
        async for result in models.try_chat(chat):
            usable &= result.status != "FAIL"
            yield result
        policy = pipeline.offers[DEFAULT_POLICY].policy.model_copy(update={"models": (name,)})
        for trial in cases.trials() if usable else ():
            yield await trial.put_to(Pipeline(pipeline.roster, {DEFAULT_POLICY: policy}))
    yield f"Embedder: {pipeline.embedder.model if pipeline.embedder else 'none'}"
    if pipeline.embedder:
        yield await models.try_embedder(pipeline.embedder)
    else:
        yield Result("Embeddings", "note", "None is configured, so there is no similarity and no `blended`.")
