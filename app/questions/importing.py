"""Importing a bank file: all of it in one transaction, or none."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from itertools import chain, islice

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.base import now
from app.errors import InvalidError
from app.files.rows import place
from app.questions import entries, store
from app.questions.entries import BankFile
from app.questions.matching import Head, Matcher, Plan
from app.questions.schemas import MAX_LISTED, ImportOptions, ImportReport, RowChange
from app.questions.tables import questions
from app.runtime import Runtime

_BATCH = 1000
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
            if options.dry_run:
                async with self._db.read() as connection:
                    return _report(file, await _plan(connection, file), dry_run=True, stored=False)
            async with self._db.write() as connection:
                await store.lock(connection)
                plan = await _plan(connection, file)
                if file.remarks.bad and not options.skip_bad_rows:
                    raise BadRowsError(_report(file, plan, dry_run=False, stored=False))
                await _carry_out(connection, plan)
            return _report(file, plan, dry_run=False, stored=True)


async def _plan(connection: AsyncConnection, file: BankFile) -> Plan:
    heads: list[Head] = []
    async with connection.stream(select(*(questions.c[name] for name in Head._fields))) as result:
        async for rows in result.partitions(_BATCH):
            heads += map(Head._make, rows)
    return await asyncio.to_thread(lambda: Matcher(heads, file.remarks).plan(file.entries))


async def _carry_out(connection: AsyncConnection, plan: Plan) -> None:
    changed, began = [*plan.updated, *plan.created], now()
    for start in range(0, len(changed), _BATCH):
        batch = [entry.columns for entry in changed[start : start + _BATCH]]
        # A microsecond apart, so that lists and exports keep the file's order.
        await store.save(
            connection, batch, [began + timedelta(microseconds=start + n) for n in range(len(batch))]
        )


def _report(file: BankFile, plan: Plan, *, dry_run: bool, stored: bool) -> ImportReport:
    remarks = file.remarks
    changes = [
        RowChange(
            sheet=entry.sheet,
            row=entry.row,
            action="create" if entry.columns["version"] == 1 else "update",
            id=entry.columns["id"] if stored or entry.columns["version"] > 1 else None,
            external_id=entry.columns["external_id"],
        )
        for entry in islice(chain(plan.updated, plan.created), MAX_LISTED)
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
