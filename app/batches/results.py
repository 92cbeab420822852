"""A batch's results as lines of a file."""

from collections.abc import AsyncIterable, AsyncIterator

from app.batches.schemas import BatchResult, Format
from app.files import delimited

MEDIA_TYPES: dict[Format, str] = {"jsonl": "application/x-ndjson", "csv": "text/csv"}

_OF_THE_JUDGMENT = (
    "candidate_id",
    "question",
    "answer",
    "policy",
    "score",
    "max_score",
    "percent",
    "feedback",
)
_HEADER = (
    "index",
    "sheet",
    "row",
    "status",
    "id",
    *_OF_THE_JUDGMENT,
    "flags",
    "judgment_id",
    "error_code",
    "error",
)


async def lines(pages: AsyncIterable[list[BatchResult]], kind: Format) -> AsyncIterator[bytes]:
    if kind == "csv":
        yield delimited.BOM + delimited.line(_HEADER)
    async for page in pages:
        yield b"".join(map(_csv if kind == "csv" else _json, page))


def _json(result: BatchResult) -> bytes:
    return result.model_dump_json().encode() + b"\n"


def _csv(result: BatchResult) -> bytes:
    judgment, error = result.judgment, result.error
    return delimited.line(
        (
            *(result.index, result.sheet, result.row, result.status),
            str(judgment.metadata.get("id", "")) if judgment else None,
            *(getattr(judgment, name, None) for name in _OF_THE_JUDGMENT),
            *((" ".join(judgment.flags), str(judgment.id)) if judgment else (None, None)),
            *((error.code, error.message) if error else (None, None)),
        )
    )
