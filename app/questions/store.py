"""The SQL behind the bank. Each function works inside its caller's transaction."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    Dialect,
    Insert,
    RowMapping,
    Update,
    and_,
    bindparam,
    func,
    insert,
    select,
    update,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from app.errors import NotFoundError
from app.questions.items import Item, folded
from app.questions.schemas import QuestionFilter
from app.questions.tables import question_versions, questions

_LOCK = 0x62616E6B  # "bank"

VERSIONS = select(
    questions.c.id,
    questions.c.status,
    questions.c.created_at,
    question_versions.c.version,
    question_versions.c.item,
    question_versions.c.created_at.label("updated_at"),
).join_from(questions, question_versions)
NEWEST = VERSIONS.where(question_versions.c.version == questions.c.version)
ACTIVE = questions.c.status == "active"


def item_of(row: RowMapping) -> Item:
    return Item.model_validate_json(row["item"])


def as_uuid(name: str) -> UUID | None:
    """The bank's id that a name spells, if it spells one just as the bank does."""
    try:
        return UUID(name) if len(name) == 36 else None
    except ValueError:
        return None


async def lock(connection: AsyncConnection) -> None:
    """Let one transaction at a time change the bank. On SQLite that is so already."""
    if connection.dialect.name == "postgresql":
        await connection.execute(select(func.pg_advisory_xact_lock(_LOCK)))


async def find(connection: AsyncConnection, name: str) -> RowMapping | None:
    """The newest version, by the bank's id or else the user's own."""
    by_bank_id = [questions.c.id == bank_id] if (bank_id := as_uuid(name)) else []
    for condition in (*by_bank_id, questions.c.external_id == name):
        if row := (await connection.execute(NEWEST.where(condition))).mappings().first():
            return row
    return None


async def row_of(connection: AsyncConnection, name: str, version: int | None = None) -> RowMapping:
    row = await find(connection, name)
    if row is None:
        raise NotFoundError(f"No question has the id `{name}`.")
    if version is None:
        return row
    if version > row.version:
        raise NotFoundError(f"The question has no version {version}; its newest is {row.version}.")
    query = VERSIONS.where(questions.c.id == row.id, question_versions.c.version == version)
    return (await connection.execute(query)).mappings().one()


def matching(wanted: QuestionFilter) -> ColumnElement[bool]:
    conditions = [
        questions.c.folded_text.contains(word, autoescape=True) for word in folded(wanted.q or "").split()
    ]
    if wanted.topic:
        conditions.append(questions.c.folded_topic == folded(wanted.topic))
    if wanted.difficulty:
        conditions.append(questions.c.folded_difficulty == folded(wanted.difficulty))
    if wanted.tag:
        conditions.append(questions.c.folded_tags.contains(f"\n{folded(wanted.tag)}\n", autoescape=True))
    return and_(True, *conditions)


Columns = dict[str, Any]


def columns_of(item: Item) -> Columns:
    """All that is stored of an item. `save` wants `id` and `version` added."""
    texts = (item.id, item.topic, *item.tags, item.question, item.reference_answer)
    points = (*(point.text for point in item.key_points), *(pitfall.text for pitfall in item.pitfalls))
    return {
        "item": item.model_dump_json(exclude_defaults=True),
        "external_id": item.id,
        "wording_hash": item.wording_hash(),
        "item_hash": item.item_hash(),
        "folded_topic": item.topic and folded(item.topic),
        "folded_difficulty": item.difficulty and folded(item.difficulty),
        "folded_tags": "\n".join(("", *map(folded, item.tags), "")),
        "folded_text": folded(" ".join(filter(None, (*texts, *points)))),
    }


_FOLLOWING = [column.name for column in questions.c if column.name not in {"id", "status", "created_at"}]


Write = tuple[str, list[Any]]
"""SQL and its rows, as the driver takes them."""


def writes(dialect: Dialect, versions: Sequence[Columns], first: datetime) -> list[Write]:
    """What appends these versions. Version 1 makes a new question.

    They are dated a microsecond apart, so that lists and exports keep their order.
    """
    new, edited, appended = [], [], []
    for number, version in enumerate(versions):
        moment = first + timedelta(microseconds=number)
        head = {name: version[name] for name in _FOLLOWING}
        if version["version"] == 1:
            new.append(head | {"id": version["id"], "status": "active", "created_at": moment})
        else:
            edited.append(head | {"edited": version["id"]})
        appended.append(
            {
                "question_id": version["id"],
                "version": head["version"],
                "item": version["item"],
                "created_at": moment,
            }
        )
    steps: list[tuple[Insert | Update, list[Columns]]] = [
        (update(questions).where(questions.c.id == bindparam("edited")), edited),
        (insert(questions), new),
        (insert(question_versions), appended),
    ]
    return [_for_driver(dialect, statement, rows) for statement, rows in steps if rows]


def _for_driver(dialect: Dialect, statement: Insert | Update, rows: list[Columns]) -> Write:
    """Converting the values is most of the work, and need not be done while SQLite's one writer is held."""
    compiled = statement.compile(dialect=dialect, column_keys=list(rows[0]))
    for name in rows[0]:
        if convert := compiled.binds[name].type.dialect_impl(dialect).bind_processor(dialect):
            for row in rows:
                row[name] = convert(row[name])
    order = compiled.positiontup
    return str(compiled), [tuple(row[name] for name in order) for row in rows] if order else rows


async def save(connection: AsyncConnection, prepared: Sequence[Write]) -> None:
    for sql, rows in prepared:
        await connection.exec_driver_sql(sql, rows)


async def stamp(connection: AsyncConnection) -> tuple[Any, ...]:
    """Figures that move when a question is added, edited or retired."""
    return tuple(
        (await connection.execute(select(func.sum(questions.c.version), func.count().filter(ACTIVE)))).one()
    )
