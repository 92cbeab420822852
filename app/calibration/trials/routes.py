from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Query, Response

from app.access.rules import allow
from app.calibration.trials.schemas import (
    GoldenRequest,
    PolicyComparisonRequest,
    RepeatAudit,
    StabilityRequest,
    Trial,
    TrialSummary,
)
from app.calibration.trials.service import Trials
from app.errors import ConflictError, NotFoundError
from app.web.context import Wait, located, provided
from app.web.paging import Page, PageQuery
from app.web.problems import documented

router = APIRouter(prefix="/trials", tags=["trials"])

Service = Annotated[Trials, provided(Trials)]

# One request can spend thousands of model calls, so only an admin starts a trial.
_STARTS: dict[str, Any] = {
    "dependencies": [allow()],
    "status_code": 201,
    "responses": {
        202: {"model": Trial, "description": "Still pending when the wait ended. Follow `Location`."},
        **documented(NotFoundError, ConflictError),
    },
}


@router.post("/stability", **_STARTS)
async def try_stability(
    body: StabilityRequest, service: Service, response: Response, wait: Wait = 30
) -> Trial:
    """Judge a sample of stored answers three times, and list those whose variance is above 1."""
    return located(await service.stability(body, wait), "trials", response)


@router.post("/comparison", **_STARTS)
async def try_policy(
    body: PolicyComparisonRequest, service: Service, response: Response, wait: Wait = 30
) -> Trial:
    """Run a policy over the labelled answers, and see whether it agrees better with people, and at what cost."""
    return located(await service.comparison(body, wait), "trials", response)


@router.post("/golden", **_STARTS)
async def try_golden_set(body: GoldenRequest, service: Service, response: Response, wait: Wait = 30) -> Trial:
    """Judge each bank question's reference, which should get full marks, and measure retrieved contexts."""
    return located(await service.golden(body, wait), "trials", response)


@router.get("", dependencies=[allow("reviewer")])
async def list_trials(query: Annotated[PageQuery, Query()], service: Service) -> Page[TrialSummary]:
    """List trials, newest first."""
    return await service.page(query)


@router.get("/{id}", dependencies=[allow("reviewer")], responses=documented(NotFoundError))
async def get_trial(id: UUID, service: Service, wait: Wait = 0) -> Trial:
    """Read a trial: its progress while it is pending, and then its report."""
    return await service.get(id, wait)


@router.post("/{id}/cancel", dependencies=[allow()], responses=documented(NotFoundError, ConflictError))
async def cancel_trial(id: UUID, service: Service) -> Trial:
    """Stop a trial. It reports on what it has judged so far."""
    return await service.cancel(id)


@router.get(
    "/{id}/repeats/{repeat_id}/audit", dependencies=[allow("reviewer")], responses=documented(NotFoundError)
)
async def get_repeat_audit(id: UUID, repeat_id: UUID, service: Service) -> RepeatAudit:
    """Read one of a trial's verdicts, and the model calls that it rests on."""
    return await service.audit(id, repeat_id)
