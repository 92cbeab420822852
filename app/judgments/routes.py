from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Body, Query, Response

from app.access.rules import allow
from app.errors import ConflictError, NotFoundError
from app.judgments.examples import EXAMPLES
from app.judgments.schemas import Judgment, JudgmentAudit, JudgmentQuery, JudgmentRequest, RegradeRequest
from app.judgments.service import Judgments
from app.web.context import IdempotencyKey, Wait, located, provided
from app.web.paging import Page
from app.web.problems import documented

router = APIRouter(prefix="/judgments", tags=["judgments"])


Service = Annotated[Judgments, provided(Judgments)]

_STARTS_WORK: dict[int | str, dict[str, Any]] = {
    202: {"model": Judgment, "description": "Still pending when the wait ended. Follow `Location`."},
    **documented(NotFoundError, ConflictError),
}


@router.post(
    "",
    dependencies=[allow("client")],
    status_code=201,
    responses=_STARTS_WORK,
    response_description="Completed or failed.",
)
async def create_judgment(
    body: Annotated[JudgmentRequest, Body(openapi_examples=EXAMPLES)],
    service: Service,
    response: Response,
    wait: Wait = 30,
    idempotency_key: IdempotencyKey = None,
) -> Judgment:
    """Judge an answer. It is stored before any model is called, so it survives a crash."""
    return located(await service.create(body, wait, idempotency_key), "judgments", response)


@router.get("", dependencies=[allow("reviewer")])
async def list_judgments(query: Annotated[JudgmentQuery, Query()], service: Service) -> Page[Judgment]:
    """List judgments, newest first."""
    return await service.page(query)


@router.get("/{id}", dependencies=[allow("client", "reviewer")], responses=documented(NotFoundError))
async def get_judgment(id: UUID, service: Service, wait: Wait = 0) -> Judgment:
    """Read a judgment. With `wait`, a pending one is held until it ends or the time is up."""
    return await service.get(id, wait)


@router.get("/{id}/audit", dependencies=[allow("reviewer")], responses=documented(NotFoundError))
async def get_judgment_audit(id: UUID, service: Service) -> JudgmentAudit:
    """Read what a judgment rests on: its rubric and every model call, failed tries included."""
    return await service.audit(id)


@router.post(
    "/{id}/retry",
    dependencies=[allow("client", "reviewer")],
    responses=_STARTS_WORK,
    response_description="Completed, or failed again.",
)
async def retry_judgment(id: UUID, service: Service, response: Response, wait: Wait = 30) -> Judgment:
    """Try a failed judgment again, under the same id."""
    return located(await service.retry(id, wait), "judgments", response)


@router.post(
    "/{id}/regrade",
    dependencies=[allow("reviewer")],
    status_code=201,
    responses=_STARTS_WORK,
    response_description="Completed or failed.",
)
async def regrade_judgment(
    id: UUID,
    service: Service,
    response: Response,
    body: RegradeRequest | None = None,
    wait: Wait = 30,
    idempotency_key: IdempotencyKey = None,
) -> Judgment:
    """Judge the same answer again, as a new judgment. The first one stays as it is."""
    return located(
        await service.regrade(id, body.policy if body else None, wait, idempotency_key), "judgments", response
    )
