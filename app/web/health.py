"""Probes for whatever runs the service. They need no key."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel
from sqlalchemy import select

from app.db.shelf import question_work
from app.errors import UnavailableError
from app.web.context import CurrentRuntime
from app.web.problems import documented

router = APIRouter(tags=["health"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def check_health() -> Health:
    """The process is up."""
    return Health()


@router.get("/readyz", responses=documented(UnavailableError))
async def check_readiness(runtime: CurrentRuntime) -> Health:
    """The database answers, and any local model in use is loaded. No provider is called."""
    async with runtime.db.read() as connection:
        await connection.execute(select(question_work.c.key).limit(1))
    if not runtime.pipeline.ready:
        raise UnavailableError("The local models are not loaded yet.", code="models_loading")
    return Health()
