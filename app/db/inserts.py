"""Inserting many rows into several tables at once."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from pydantic_core import to_json
from sqlalchemy import JSON, Dialect, Table
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.asyncio import AsyncConnection

Rows = Sequence[Mapping[str, Any]]


async def insert_all(
    connection: AsyncConnection, rows: Mapping[Table, Rows], unless_taken: Collection[Table] = ()
) -> None:
    """Each row has every column of its table. In the tables `unless_taken`, one whose key exists is passed over.

    On Postgres this is one statement with one parameter a table, since the driver's cost is by round trip and by
    parameter.
    """
    filled = tuple(table for table in rows if rows[table])
    if connection.dialect.name == "sqlite":
        for table in filled:
            insert = sqlite.insert(table)
            await connection.execute(
                insert.on_conflict_do_nothing() if table in unless_taken else insert, rows[table]
            )
    elif filled:
        statement = _statement(connection.dialect, filled, frozenset(unless_taken))
        await connection.exec_driver_sql(statement, tuple(_as_json(table, rows[table]) for table in filled))


@cache
def _json_columns(table: Table) -> dict[str, bool]:
    """Each with whether None is SQL's null."""
    return {column.name: column.type.none_as_null for column in table.c if isinstance(column.type, JSON)}


def _as_json(table: Table, rows: Rows) -> str:
    # A JSON value goes as text, or Postgres would unpack it and refuse a NUL inside.
    nested = _json_columns(table).items()
    return to_json(
        [
            {
                **row,
                **{name: None if row[name] is None and null else to_json(row[name]) for name, null in nested},
            }
            for row in rows
        ]
    ).decode()


@lru_cache(maxsize=64)
def _statement(dialect: Dialect, tables: tuple[Table, ...], unless_taken: frozenset[Table]) -> str:
    parts = []
    for table in tables:
        nested = _json_columns(table)
        names = ", ".join(f'"{column.name}"' for column in table.c)
        values = ", ".join(f'"{c.name}"::json' if c.name in nested else f'"{c.name}"' for c in table.c)
        shape = ", ".join(
            f'"{c.name}" {"text" if c.name in nested else c.type.compile(dialect)}' for c in table.c
        )
        parts.append(
            f"new_{table.name} AS (INSERT INTO {table.name} ({names}) SELECT {values} "
            f"FROM json_to_recordset(%s::json) AS given({shape}){' ON CONFLICT DO NOTHING' * (table in unless_taken)})"
        )
    return f"WITH {', '.join(parts)} SELECT"
