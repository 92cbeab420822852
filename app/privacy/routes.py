from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Path
from starlette.convertors import PathConvertor, register_url_convertor

from app.access.rules import allow
from app.comparisons.tables import comparisons
from app.errors import NotFoundError
from app.interviews.tables import interviews
from app.judgments.tables import judgments
from app.privacy.schemas import CandidateExport, Erasure
from app.privacy.service import Privacy
from app.web.context import provided
from app.web.fields import Name
from app.web.problems import documented


class _AnyText(PathConvertor):
    """Starlette's `path` drops a final line break, which would make one candidate's id another's."""

    regex = "(?s:.+)"


register_url_convertor("any_text", _AnyText())

router = APIRouter(tags=["privacy"], responses=documented(NotFoundError))

Service = Annotated[Privacy, provided(Privacy)]
CandidateId = Annotated[Name, Path(description="Your `candidate_id`, percent-encoded.")]


@router.get("/candidates/{id:any_text}/export", dependencies=[allow()])
async def export_candidate(id: CandidateId, service: Service) -> CandidateExport:
    """Read all that is held on a candidate: interviews, judgments, model calls, labels and notes."""
    return await service.export(id)


@router.delete("/candidates/{id:any_text}", dependencies=[allow()])
async def erase_candidate(id: CandidateId, service: Service) -> Erasure:
    """Erase a candidate's words and id everywhere, and stop the calls in flight. It cannot be undone."""
    return await service.erase_candidate(id)


@router.delete("/judgments/{id}", dependencies=[allow()])
async def erase_judgment(id: UUID, service: Service) -> Erasure:
    """Erase an answer: this judgment, and whatever else holds its words, such as a regrade."""
    return await service.erase_subject(judgments, id)


@router.delete("/interviews/{id}", dependencies=[allow()])
async def erase_interview(id: UUID, service: Service) -> Erasure:
    """Erase an interview and all its answers."""
    return await service.erase_subject(interviews, id)


@router.delete("/comparisons/{id}", dependencies=[allow()])
async def erase_comparison(id: UUID, service: Service) -> Erasure:
    """Erase a comparison. The judgments whose answers it compared stay as they are."""
    return await service.erase_subject(comparisons, id)
