"""Importing a bank file: all of it in one transaction, or none."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from itertools import chain, islice

from sqlalchemy import Dialect, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.base import now
from app.errors import InvalidError
from app.files.rows import place
from app.questions import entries, store
from app.questions.entries import BankFile
from app.questions.matching import Change, Head, Matcher, Plan
from app.questions.schemas import MAX_LISTED, ImportOptions, ImportReport, RowChange
from app.questions.tables import questions
from app.runtime import Runtime

_BATCH = 2500
_NAMED = 5


class BadRowsError(InvalidError):
    default_code = "bad_rows"

    def __init__(self, report: ImportReport) -> None:
        named = "; ".join(f"{place(e.sheet, e.row)}: {e.message.rstrip('.')}" for e in report.errors[:_NAMED])
        super().__init__(
            f"Nothing was imported. Bad rows: {report.bad} of {report.rows}. "
            f"Correct them, or set `skip_bad_rows`. {named}."
        )
        self.report = report


class Importer:
    def __init__(self, runtime: Runtime) -> None:
        self._db = runtime.db
        # Files wait their turn unread, so that several at once need no more memory than one.
        self._turn = asyncio.Lock()

    async def run(
        self, load: Callable[[], Awaitable[bytes]], name: str, options: ImportOptions
    ) -> ImportReport:
        async with self._turn:
            file = await asyncio.to_thread(entries.read, await load(), name, options)
            async with self._db.stream() as connection:
                stamp, plan = await store.stamp(connection), await _plan(connection, file)
            if options.dry_run:
                return _report(file, plan, dry_run=True, stored=False)
            # All is made ready first, since on SQLite every other write waits for this transaction.
            writes = await self._writes(file, plan, options)
            async with self._db.write() as connection:
                await store.lock(connection)
                if await store.stamp(connection) != stamp:
                    plan = await _plan(connection, file)
                    writes = await self._writes(file, plan, options)
                await store.save(connection, writes)
            return _report(file, plan, dry_run=False, stored=True)

    async def _writes(self, file: BankFile, plan: Plan, options: ImportOptions) -> list[store.Write]:
        if plan.remarks.bad and not options.skip_bad_rows:
            raise BadRowsError(_report(file, plan, dry_run=False, stored=False))
        return await asyncio.to_thread(_prepared, self._db.engine.dialect, [*plan.updated, *plan.created])


async def _plan(connection: AsyncConnection, file: BankFile) -> Plan:
    heads: list[Head] = []
    async with connection.stream(select(*(questions.c[name] for name in Head._fields))) as result:
        async for rows in result.partitions(_BATCH):
            heads += map(Head._make, rows)
    return await asyncio.to_thread(lambda: Matcher(heads, file.remarks).plan(file.entries))


def _prepared(dialect: Dialect, changes: list[Change]) -> list[store.Write]:
    writes, began = [], now()
    for start in range(0, len(changes), _BATCH):
        batch = [
            c.entry.columns | {"id": c.id, "version": c.version} for c in changes[start : start + _BATCH]
        ]
        writes += store.writes(dialect, batch, began + timedelta(microseconds=start))
    return writes


def _report(file: BankFile, plan: Plan, *, dry_run: bool, stored: bool) -> ImportReport:
    remarks = plan.remarks
    changes = [
        RowChange(
            sheet=entry.sheet,
            row=entry.row,
            action="create" if version == 1 else "update",
            id=question_id if stored or version > 1 else None,
            external_id=entry.columns["external_id"],
        )
        for entry, question_id, version in islice(chain(plan.updated, plan.created), MAX_LISTED)
    ]
    return ImportReport(
        dry_run=dry_run,
        rows=file.rows,
        created=len(plan.created),
        updated=len(plan.updated),
        unchanged=plan.unchanged,
        bad=remarks.bad,
        warning_count=remarks.warning_count,
        changes=changes,
        errors=sorted(remarks.errors, key=lambda error: (error.sheet or "", error.row)),
        warnings=remarks.warnings,
        notes=file.notes,
    )
