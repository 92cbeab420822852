"""Finding a bank question to judge by."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy.ext.asyncio import AsyncConnection

from app.errors import NotFoundError
from app.judging.question import Question


@dataclass(frozen=True)
class Banked:
    """One version of a bank question."""

    id: UUID
    version: int
    question: Question
    metadata: dict[str, Any]
    """Those of the user's own `id`, `topic`, `difficulty` and `tags` that it has."""


async def current(connection: AsyncConnection, question_id: str) -> Banked:
    """The newest version, by the bank's id or the user's own."""
    raise NotFoundError("No question has that id.")
