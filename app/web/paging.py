"""Lists page by cursor, newest first, so a page costs the same however many rows there are."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar
from uuid import UUID

from pydantic import BaseModel, Field
from sqlalchemy import RowMapping, Select, Table, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from app.errors import InvalidError
from app.web.fields import RequestModel

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="Send it as `cursor` for the next page. Null on the last one.")


class PageQuery(RequestModel):
    limit: int = Field(50, ge=1, le=200)
    cursor: UUID | None = Field(None, description="The `next` of the page before.")


async def page_of(
    connection: AsyncConnection, query: Select[Any], table: Table, page: PageQuery
) -> tuple[Sequence[RowMapping], str | None]:
    """One page of a query over a table that has `id` and `created_at`, and the next cursor."""
    order = (table.c.created_at, table.c.id)
    if page.cursor:
        last = (await connection.execute(select(*order).where(table.c.id == page.cursor))).first()
        if last is None:
            raise InvalidError("cursor: Is not the `next` of any page.", code="invalid_cursor")
        query = query.where(tuple_(*order) < tuple(last))
    query = query.order_by(*(column.desc() for column in order)).limit(page.limit + 1)
    rows = (await connection.execute(query)).mappings().all()
    return rows[: page.limit], str(rows[page.limit - 1].id) if len(rows) > page.limit else None
