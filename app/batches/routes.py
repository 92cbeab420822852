from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from app.access.rules import allow
from app.batches import bodies, results
from app.batches.schemas import Batch, BatchOptions, BatchRequest, Format
from app.batches.service import Batches
from app.errors import ConflictError, NotFoundError
from app.web.context import IdempotencyKey, Wait, located, provided
from app.web.paging import Page, PageQuery
from app.web.problems import documented

router = APIRouter(prefix="/batches", tags=["batches"])

Service = Annotated[Batches, provided(Batches)]

_STARTS_WORK: dict[int | str, dict[str, Any]] = {
    202: {"model": Batch, "description": "Rows are still pending. Follow `Location`."},
    **documented(NotFoundError, ConflictError),
}


class _CreateQuery(BatchOptions):
    wait: Wait = 0


@router.post(
    "",
    dependencies=[allow("client")],
    status_code=201,
    responses=_STARTS_WORK,
    openapi_extra=bodies.DESCRIPTION,
)
async def create_batch(
    request: Request,
    query: Annotated[_CreateQuery, Query()],
    service: Service,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Batch:
    """Judge many answers in the background. A bad row gets an error of its own, and the rest are judged."""
    body = await bodies.body_of(request, query)
    if isinstance(body, BatchRequest):
        batch_id = await service.create(body, idempotency_key)
    else:
        batch_id = await service.upload(*body, idempotency_key)
    return located(await service.get(batch_id, query.wait), "batches", response)


@router.get("", dependencies=[allow("reviewer")])
async def list_batches(query: Annotated[PageQuery, Query()], service: Service) -> Page[Batch]:
    """List batches, newest first."""
    return await service.page(query)


@router.get("/{id}", dependencies=[allow("client", "reviewer")], responses=documented(NotFoundError))
async def get_batch(id: UUID, service: Service, wait: Wait = 0) -> Batch:
    """Read a batch's progress. With `wait`, a pending one is held until it ends or the time is up."""
    return await service.get(id, wait)


@router.get(
    "/{id}/results",
    dependencies=[allow("client", "reviewer")],
    response_class=StreamingResponse,
    responses={
        200: {"content": {kind: {} for kind in results.MEDIA_TYPES.values()}},
        **documented(NotFoundError),
    },
)
async def get_batch_results(
    id: UUID, service: Service, format: Format = "jsonl", wait: Wait = 0
) -> StreamingResponse:
    """Stream each row as it stands, in the input's order: `{index, sheet, row, status, error, judgment}`."""
    await service.get(id, wait)
    return StreamingResponse(
        results.lines(service.results(id), format), media_type=results.MEDIA_TYPES[format]
    )


@router.post("/{id}/cancel", dependencies=[allow("client")], responses=documented(NotFoundError))
async def cancel_batch(id: UUID, service: Service) -> Batch:
    """Stop. Finished rows keep their results, and the rest fail with the code `cancelled`."""
    return await service.cancel(id)


@router.post("/{id}/retry", dependencies=[allow("client")], responses=_STARTS_WORK)
async def retry_batch(id: UUID, service: Service, response: Response, wait: Wait = 0) -> Batch:
    """Judge the failed and cancelled rows again."""
    await service.retry(id)
    return located(await service.get(id, wait), "batches", response)
