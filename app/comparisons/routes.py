from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Body, Query, Response
from fastapi.openapi.models import Example
from fastapi.responses import JSONResponse

from app.access.rules import allow
from app.comparisons.schemas import (
    CallEstimate,
    Comparison,
    ComparisonAudit,
    ComparisonQuery,
    ComparisonRequest,
)
from app.comparisons.service import Comparisons
from app.errors import ConflictError, NotFoundError
from app.web.context import IdempotencyKey, Wait, located, provided
from app.web.paging import Page
from app.web.problems import documented

router = APIRouter(prefix="/comparisons", tags=["comparisons"])

Service = Annotated[Comparisons, provided(Comparisons)]

_STARTS_WORK: dict[int | str, dict[str, Any]] = {
    202: {"model": Comparison, "description": "Still pending when the wait ended. Follow `Location`."},
    **documented(NotFoundError, ConflictError),
}
_QUESTION = "What does a database index cost?"
_ANSWERS = [
    "Disk space, and every write has to update it too.",
    "Some disk space.",
    "Nothing; it only helps.",
]
_EXAMPLES = {
    "pair": Example(
        summary="Two answers", value={"question": _QUESTION, "answers": _ANSWERS[:2], "n": 4, "k": 4}
    ),
    "ranking": Example(summary="A ranking", value={"question": _QUESTION, "answers": _ANSWERS}),
}


@router.post(
    "",
    dependencies=[allow("client", "reviewer")],
    status_code=201,
    response_model=Comparison,
    responses={200: {"model": CallEstimate, "description": "A dry run."}, **_STARTS_WORK},
    response_description="Completed or failed.",
)
async def create_comparison(
    body: Annotated[ComparisonRequest, Body(openapi_examples=_EXAMPLES)],
    service: Service,
    response: Response,
    wait: Wait = 30,
    dry_run: Annotated[bool, Query(description="Only count the model calls. Nothing is stored.")] = False,
    idempotency_key: IdempotencyKey = None,
) -> Comparison | Response:
    """Compare two answers, or rank up to 16. They are stored before any model is called."""
    if dry_run:
        return JSONResponse((await service.estimate(body)).model_dump())
    return located(await service.create(body, wait, idempotency_key), "comparisons", response)


@router.get("", dependencies=[allow("reviewer")])
async def list_comparisons(query: Annotated[ComparisonQuery, Query()], service: Service) -> Page[Comparison]:
    """List comparisons, newest first."""
    return await service.page(query)


@router.get("/{id}", dependencies=[allow("client", "reviewer")], responses=documented(NotFoundError))
async def get_comparison(id: UUID, service: Service, wait: Wait = 0) -> Comparison:
    """Read a comparison. With `wait`, a pending one is held until it ends or the time is up."""
    return await service.get(id, wait)


@router.get("/{id}/audit", dependencies=[allow("reviewer")], responses=documented(NotFoundError))
async def get_comparison_audit(id: UUID, service: Service) -> ComparisonAudit:
    """Read what a comparison rests on: every model call, failed tries included."""
    return await service.audit(id)


@router.post(
    "/{id}/retry",
    dependencies=[allow("client", "reviewer")],
    responses=_STARTS_WORK,
    response_description="Completed, or failed again.",
)
async def retry_comparison(id: UUID, service: Service, response: Response, wait: Wait = 30) -> Comparison:
    """Try a failed comparison again, under the same id."""
    return located(await service.retry(id, wait), "comparisons", response)
