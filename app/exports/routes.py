from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from app.access.rules import allow
from app.exports.schemas import DistillationQuery, ExportQuery, JudgmentExportQuery
from app.exports.service import Exports
from app.web.context import provided

router = APIRouter(prefix="/exports", tags=["exports"], default_response_class=StreamingResponse)

Service = Annotated[Exports, provided(Exports)]

_MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}


def _gives(*kinds: str) -> dict[int | str, dict[str, Any]]:
    return {
        200: {"description": "The file, streamed.", "content": {_MEDIA_TYPES[kind]: {} for kind in kinds}}
    }


async def _download(chunks: AsyncIterator[bytes], name: str, kind: str = "jsonl") -> StreamingResponse:
    """The first chunk is read before the status is sent, so that a database that is away gives a 503."""
    first = await anext(chunks, b"")

    async def whole() -> AsyncIterator[bytes]:
        yield first
        async for chunk in chunks:
            yield chunk

    headers = {"Content-Disposition": f'attachment; filename="{name}.{kind}"'}
    return StreamingResponse(whole(), headers=headers, media_type=_MEDIA_TYPES[kind])


@router.get("/distillation", dependencies=[allow("reviewer")], responses=_gives("jsonl"))
async def export_distillation(
    query: Annotated[DistillationQuery, Query()], service: Service
) -> StreamingResponse:
    """To train a small judge: the plain prompt with the crowd-informed reasoning, in both orders."""
    return await _download(service.distillation(query), "distillation")


@router.get("/best-of-n", dependencies=[allow("reviewer")], responses=_gives("jsonl"))
async def export_best_of_n(query: Annotated[ExportQuery, Query()], service: Service) -> StreamingResponse:
    """For fine-tuning: each comparison's question with its best answer."""
    return await _download(service.best_of_n(query), "best-of-n")


@router.get("/preferences", dependencies=[allow("reviewer")], responses=_gives("jsonl"))
async def export_preferences(query: Annotated[ExportQuery, Query()], service: Service) -> StreamingResponse:
    """For preference training: the question, the chosen answer and the rejected one."""
    return await _download(service.preferences(query), "preferences")


@router.get("/judgments", dependencies=[allow("reviewer")], responses=_gives("jsonl", "csv"))
async def export_judgments(
    query: Annotated[JudgmentExportQuery, Query()], service: Service
) -> StreamingResponse:
    """Judgments with their labels, as JSON Lines, CSV or a RAGAS data set."""
    return await _download(service.judgments(query), "judgments", "csv" if query.format == "csv" else "jsonl")
