"""Finding bank questions to judge by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy import RowMapping, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.errors import ConflictError, InvalidError
from app.judging.question import Question
from app.questions import store
from app.questions.schemas import QuestionFilter
from app.questions.tables import questions


@dataclass(frozen=True)
class Banked:
    """One version of a bank question."""

    id: UUID
    version: int
    question: Question
    metadata: dict[str, Any]
    """Those of the user's own `id`, `topic`, `difficulty` and `tags` that it has."""


async def current(connection: AsyncConnection, question_id: str) -> Banked:
    """The newest version, by the bank's id or the user's own. A retired question is refused."""
    row = await store.row_of(connection, question_id)
    if row.status == "retired":
        raise ConflictError(f"The question `{question_id}` is retired.", code="question_retired")
    return _banked(row)


async def all_current(connection: AsyncConnection, question_ids: Iterable[str]) -> list[Banked]:
    """`current` for each id, in the order given."""
    ids = list(question_ids)
    found = {question_id: await current(connection, question_id) for question_id in dict.fromkeys(ids)}
    return [found[question_id] for question_id in ids]


async def versions(connection: AsyncConnection, wanted: Sequence[tuple[UUID, int]]) -> list[Banked]:
    """These versions in this order, even of questions that have since been edited or retired."""
    query = store.VERSIONS.where(questions.c.id.in_({question_id for question_id, _ in wanted}))
    rows = {(row.id, row.version): row for row in (await connection.execute(query)).mappings()}
    return [_banked(rows[key]) for key in wanted]


async def version(connection: AsyncConnection, question_id: UUID, number: int) -> Banked:
    return (await versions(connection, [(question_id, number)]))[0]


async def draw(
    connection: AsyncConnection,
    count: int,
    *,
    topic: str | None = None,
    difficulty: str | None = None,
    tag: str | None = None,
    exclude: Iterable[UUID] = (),
) -> list[Banked]:
    """So many different active questions at random. If the bank has fewer, the draw is refused."""
    wanted = QuestionFilter(topic=topic or None, difficulty=difficulty or None, tag=tag or None)
    query = select(questions.c.id, questions.c.version).where(
        store.ACTIVE, store.matching(wanted), questions.c.id.not_in(list(exclude))
    )
    drawn = (await connection.execute(query.order_by(func.random()).limit(count))).all()
    if len(drawn) < count:
        terms = " and ".join(f"{name} `{value}`" for name, value in wanted if value)
        raise InvalidError(
            f"Cannot draw {count}: the bank has only {len(drawn)} to draw{terms and f' with {terms}'}.",
            code="too_few_questions",
        )
    return await versions(connection, [(row.id, row.version) for row in drawn])


def _banked(row: RowMapping) -> Banked:
    item = store.item_of(row)
    return Banked(row.id, row.version, item.to_judge_by(), item.metadata())
