from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response

from app.access.rules import allow
from app.calibration.agreement.routes import router as agreement
from app.calibration.labels.routes import router as labels
from app.calibration.schemas import Calibration, CalibrationRequest
from app.calibration.service import Calibrations
from app.calibration.trials.routes import router as trials
from app.errors import ConflictError, NotFoundError
from app.web.context import Wait, located, provided
from app.web.paging import Page, PageQuery
from app.web.problems import documented

calibrations = APIRouter(prefix="/calibrations", tags=["calibration"], dependencies=[allow("reviewer")])

Service = Annotated[Calibrations, provided(Calibrations)]


@calibrations.post(
    "",
    status_code=201,
    responses={202: {"model": Calibration, "description": "Still being fitted. Follow `Location`."}},
)
async def create_calibration(
    service: Service, response: Response, body: CalibrationRequest | None = None, wait: Wait = 30
) -> Calibration:
    """Fit a calibration to all labels. It becomes active if cross-validation shows that it beats the raw score."""
    return located(await service.create(body or CalibrationRequest(), wait), "calibrations", response)


@calibrations.get("")
async def list_calibrations(query: Annotated[PageQuery, Query()], service: Service) -> Page[Calibration]:
    """List calibrations, newest first."""
    return await service.page(query)


@calibrations.get("/{id}", responses=documented(NotFoundError))
async def get_calibration(id: UUID, service: Service, wait: Wait = 0) -> Calibration:
    """Read a calibration. With `wait`, a pending one is held until it ends or the time is up."""
    return await service.get(id, wait)


@calibrations.post("/{id}/rollback", responses=documented(NotFoundError, ConflictError))
async def roll_back_calibration(id: UUID, service: Service) -> Calibration:
    """Withdraw the active calibration. The one that was active before it, if any, is active again."""
    return await service.roll_back(id)


@calibrations.post("/{id}/activate", responses=documented(NotFoundError, ConflictError))
async def activate_calibration(id: UUID, service: Service) -> Calibration:
    """Make a calibration active again. Judgments that are already made keep their estimates."""
    return await service.activate(id)


router = APIRouter()
for part in (labels, agreement, calibrations, trials):
    router.include_router(part)
