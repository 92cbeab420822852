from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Path, Query, Response
from fastapi.responses import HTMLResponse

from app.access.rules import CurrentCaller, allow
from app.audit.schemas import Audit
from app.errors import ConflictError, NotFoundError
from app.interviews import printable
from app.interviews.report import for_candidate
from app.interviews.schemas import (
    AnswerReceipt,
    AnswerRequest,
    Interview,
    InterviewQuery,
    InterviewReport,
    InterviewRequest,
    InterviewWithToken,
    TokenRequest,
    Turn,
)
from app.interviews.service import Interviews
from app.judging.question import Language
from app.web.context import Wait, provided
from app.web.paging import Page
from app.web.problems import documented

router = APIRouter(
    prefix="/interviews", tags=["interviews"], responses=documented(NotFoundError, ConflictError)
)

Service = Annotated[Interviews, provided(Interviews)]

_SITTERS = allow("client", "candidate")
_READERS = allow("client", "reviewer", "candidate")


async def _visible_report(id: UUID, service: Service, caller: CurrentCaller) -> InterviewReport:
    report = await service.report(id)
    return for_candidate(report) if caller.role == "candidate" else report


VisibleReport = Annotated[InterviewReport, Depends(_visible_report)]


@router.post("", dependencies=[allow("client")], status_code=201)
async def create_interview(
    body: InterviewRequest, service: Service, response: Response
) -> InterviewWithToken:
    """Make an interview from bank questions. Call this from your server, and give the browser the token."""
    interview = await service.create(body)
    response.headers["Location"] = f"/v1/interviews/{interview.id}"
    return interview


@router.get("", dependencies=[allow("reviewer")])
async def list_interviews(query: Annotated[InterviewQuery, Query()], service: Service) -> Page[Interview]:
    """List interviews, newest first."""
    return await service.page(query)


@router.get("/{id}", dependencies=[_READERS])
async def get_interview(id: UUID, service: Service, caller: CurrentCaller) -> Interview:
    """Read an interview's terms and status."""
    interview = await service.get(id)
    return interview.for_candidate() if caller.role == "candidate" else interview


@router.post("/{id}/token", dependencies=[allow("client")])
async def renew_interview_token(
    id: UUID, service: Service, body: TokenRequest | None = None
) -> InterviewWithToken:
    """Make a new token. The one before stops working."""
    return await service.renew_token(id, (body or TokenRequest()).expires_in)


@router.get("/{id}/next", dependencies=[_SITTERS])
async def get_next_question(id: UUID, service: Service, wait: Wait = 30) -> Turn:
    """Read the first question or follow-up that has no answer yet. Reading it again gives the same one."""
    return await service.next_turn(id, wait)


@router.post(
    "/{id}/answers",
    dependencies=[_SITTERS],
    status_code=201,
    responses={202: {"model": AnswerReceipt, "description": "Still pending. Follow `Location`."}},
)
async def submit_answer(
    id: UUID, body: AnswerRequest, service: Service, response: Response, wait: Wait = 30
) -> AnswerReceipt:
    """Answer a question or its follow-up. It is safe to send again: the same answer is judged once."""
    receipt = await service.answer(id, body, wait)
    response.headers["Location"] = f"/v1/interviews/{id}/answers/{body.position}"
    if receipt.status == "pending":
        response.status_code = 202
    return receipt


@router.get("/{id}/answers/{position}", dependencies=[_SITTERS])
async def get_answer(
    id: UUID, position: Annotated[int, Path(ge=1)], service: Service, wait: Wait = 0
) -> AnswerReceipt:
    """Read what the candidate may know of an answer. With `wait`, a pending one is held."""
    return await service.receipt(id, position, wait)


@router.post("/{id}/finish", dependencies=[_SITTERS])
async def finish_interview(id: UUID, service: Service, caller: CurrentCaller) -> Interview:
    """Take no more answers. From now on an unanswered question counts as 0."""
    await service.finish(id)
    return await get_interview(id, service, caller)


@router.get("/{id}/report", dependencies=[_READERS])
async def get_interview_report(report: VisibleReport) -> InterviewReport:
    """Read the scores and their evidence. A token may, once its `practice` interview is finished."""
    return report


@router.get("/{id}/report.html", dependencies=[_READERS], response_class=HTMLResponse)
async def get_interview_report_page(report: VisibleReport, language: Language | None = None) -> HTMLResponse:
    """Read the report as one printable page, with no script and no outside file."""
    return HTMLResponse(printable.page(report, language), headers=printable.HEADERS)


@router.get("/{id}/audit", dependencies=[allow("reviewer")])
async def get_interview_audit(id: UUID, service: Service) -> Audit:
    """Read the model calls that wrote follow-ups. Those that judged an answer are in its judgment's audit."""
    return await service.audit(id)
