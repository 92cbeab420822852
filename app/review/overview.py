"""The page of agreement and calibrations."""

from typing import Literal
from uuid import UUID

from fastapi import APIRouter, Request, Response

from app.calibrating.report import MIN_LABELS
from app.calibration.agreement.service import Agreements
from app.calibration.labelled import labelled, under
from app.calibration.schemas import CalibrationRequest
from app.calibration.service import Calibrations
from app.errors import InvalidError
from app.review.chart import dots
from app.review.guards import Form, PageRoute, SignedIn, to
from app.review.rendering import page
from app.runtime import Runtime
from app.web.context import CurrentRuntime
from app.web.paging import PageQuery

router = APIRouter(prefix="/review", route_class=PageRoute)

_FIT_WAIT = 20
_WORST_QUESTIONS = 8


@router.get("/agreement")
async def show_agreement(
    request: Request, runtime: CurrentRuntime, _: SignedIn, version: str = ""
) -> Response:
    return await _overview(request, runtime, version)


@router.post("/calibrations")
async def fit_calibration(request: Request, runtime: CurrentRuntime, _: SignedIn, form: Form) -> Response:
    policy = form.get("policy") if form.get("policy") in runtime.pipeline.offers else None
    try:
        fitted = await runtime.of(Calibrations).create(CalibrationRequest(policy=policy), _FIT_WAIT)
    except InvalidError as error:
        return await _overview(request, runtime, form.get("version", ""), error)
    return to("/review/agreement", version=fitted.judge_version)


@router.post("/calibrations/{id}/{change}")
async def change_calibration(
    id: UUID, change: Literal["rollback", "activate"], runtime: CurrentRuntime, _: SignedIn
) -> Response:
    service = runtime.of(Calibrations)
    changed = await (service.roll_back if change == "rollback" else service.activate)(id)
    return to("/review/agreement", version=changed.judge_version)


async def _overview(
    request: Request, runtime: Runtime, version: str, problem: InvalidError | None = None
) -> Response:
    """One judge version at a time: by default, that of the answer labelled last."""
    calibrations = (await runtime.of(Calibrations).page(PageQuery(limit=200))).items
    async with runtime.db.read() as connection:
        every = await labelled(connection)
        policies = {answer.scored.version: answer.scored.policy for answer in reversed(every)}
        policies |= {calibration.judge_version: calibration.policy for calibration in calibrations}
        version = version if version in policies else next(iter(policies), "")
        answers = await under(connection, every, version)
    report = await runtime.of(Agreements).report_on(answers)
    questions = sorted(report.by["question"], key=lambda group: -(group.mean_error.value or 0))
    return page(
        request,
        "agreement",
        problem.status if problem else 200,
        problem=problem,
        report=report,
        needed=MIN_LABELS,
        dots=dots(answers),
        questions=questions[:_WORST_QUESTIONS],
        version=version,
        policies=policies,
        in_use={offer.identity.version for offer in runtime.pipeline.offers.values()},
        calibrations=[calibration for calibration in calibrations if calibration.judge_version == version],
    )
