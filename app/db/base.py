"""The kinds of table.

Facts hold no free text, and the database refuses to rewrite them. Content holds the text that belongs to one
subject, such as a judgment, and can be erased by that subject's id.
"""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    Column,
    DateTime,
    Dialect,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    TypeDecorator,
    Uuid,
)
from sqlalchemy.schema import SchemaItem

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)


def now() -> datetime:
    return datetime.now(UTC)


class Moment(TypeDecorator[datetime]):
    """A time that goes in and comes out as UTC, on SQLite too."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def facts(name: str, *items: SchemaItem) -> Table:
    """A table of facts. Its migration calls `guards.append_only`."""
    return Table(name, metadata, *items, info={"kind": "facts"})


def bookkeeping(name: str, *items: SchemaItem) -> Table:
    """A table of the processes' own passing state, such as jobs. It holds ids and figures only."""
    return Table(name, metadata, *items, info={"kind": "bookkeeping"})


def subjects(name: str, *items: SchemaItem) -> Table:
    """The facts on one kind of subject. Only `status` moves, and erasure moves it to `erased`."""
    return Table(
        name,
        metadata,
        Column("id", Uuid, primary_key=True),
        Column("status", String(16), nullable=False),
        Column("created_at", Moment, nullable=False),
        *items,
        info={"kind": "facts", "subjects": True},
    )


def content(name: str, *items: SchemaItem) -> Table:
    """A table of erasable text. `subject_id` says whose it is, and is the key unless an item is.

    A column named `candidate_id` makes the subject that candidate's.
    """
    keyed = any(isinstance(item, Column) and item.primary_key for item in items)
    alone = not keyed and not any(isinstance(item, PrimaryKeyConstraint) for item in items)
    subject: Column[Any] = Column("subject_id", Uuid, nullable=False, primary_key=alone, index=keyed)
    return Table(name, metadata, subject, *items, info={"kind": "content"})
