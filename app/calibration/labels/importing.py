"""Labels from a file: all of them, or none."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.calibration.labelled import in_chunks
from app.calibration.labels import sheet, store
from app.calibration.labels.schemas import Label, LabelImport, LabelImportOptions, LabelRequest
from app.calibration.labels.service import checked
from app.db import subjects
from app.errors import InvalidError, NotFoundError, RequestError
from app.files import reader
from app.files.names import mapping_of
from app.files.rows import Reading
from app.judgments.tables import judgments, results
from app.questions.columns import cause_of
from app.runtime import Runtime

_FAULTS_SHOWN = 20
_SAID = {"percent", "point_hits", "note", "override"}
_JUDGED = select(judgments.c.id, judgments.c.status, results.c.max_score, results.c.figures).outerjoin(
    results
)


@dataclass(frozen=True)
class _Row:
    place: str
    judgment_id: UUID
    request: LabelRequest


@dataclass
class _Parsed:
    notes: list[str]
    rows: list[_Row] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    unscored: int = 0


class LabelImporter:
    def __init__(self, runtime: Runtime) -> None:
        self._db = runtime.db

    async def run(
        self, data: bytes, name: str, options: LabelImportOptions, entered_by: str | None = None
    ) -> LabelImport:
        columns = mapping_of(options.column)
        reading = await asyncio.to_thread(
            reader.read, data, name, sheet.FIELDS, encoding=options.encoding, columns=columns
        )
        parsed = await asyncio.to_thread(_parsed, reading, options.rater)
        imported = 0
        async with self._db.write() as connection:
            # In the order of the ids, as erasure takes its locks.
            for rows in in_chunks(sorted(parsed.rows, key=lambda row: row.judgment_id)):
                new = await _new_labels(connection, rows, parsed.faults, entered_by)
                await store.add(connection, new)
                imported += len(new)
            _refuse_if_bad(parsed)
        return LabelImport(
            imported=imported,
            unchanged=len(parsed.rows) - imported,
            unscored=parsed.unscored,
            notes=parsed.notes,
        )


def _parsed(reading: Reading, rater: str | None) -> _Parsed:
    parsed = _Parsed(reading.notes)
    seen: dict[tuple[UUID, str], str] = {}
    for row in reading.rows:
        try:
            if row.fault:
                raise ValueError(row.fault)
            if (found := sheet.request_of(row.values, rater)) is None:
                parsed.unscored += 1
            elif (key := (found[0], store.rater_key(found[1].rater))) in seen:
                raise ValueError(f"The same rater scores the same judgment in {seen[key]}.")
            else:
                seen[key] = row.place
                parsed.rows.append(_Row(row.place, *found))
        except ValueError as error:
            parsed.faults.append(
                f"{row.place}: {cause_of(error) if isinstance(error, ValidationError) else error}"
            )
    return parsed


async def _new_labels(
    connection: AsyncConnection, rows: Sequence[_Row], faults: list[str], entered_by: str | None
) -> list[Label]:
    ids = {row.judgment_id for row in rows}
    await subjects.hold_unerased(connection, judgments, ids)
    judged = {
        row.id: row for row in (await connection.execute(_JUDGED.where(judgments.c.id.in_(ids)))).mappings()
    }
    # Oldest first, so that each rater's current label is the one that stays.
    said = {
        (key, store.rater_key(label.rater)): label.model_dump(include=_SAID)
        for key, history in (await store.labels_of(connection, ids)).items()
        for label in history
    }
    new = []
    for row in rows:
        try:
            if row.judgment_id not in judged:
                raise NotFoundError("No judgment has that id.")
            label = checked(judged[row.judgment_id], row.request, entered_by)
        except RequestError as error:
            faults.append(f"{row.place}: {error}")
            continue
        if said.get((row.judgment_id, store.rater_key(label.rater))) != label.model_dump(include=_SAID):
            new.append(label)
    return new


def _refuse_if_bad(parsed: _Parsed) -> None:
    if faults := parsed.faults:
        shown = [fault.rstrip(".") + "." for fault in faults[:_FAULTS_SHOWN]]
        raise InvalidError(
            "\n".join([f"Nothing was imported. Bad rows: {len(faults)}.", *shown]), code="bad_rows"
        )
    if not parsed.rows:
        cause = "No row has a score. Name a column `percent` or `score`, or map one with COLUMN=FIELD."
        raise InvalidError(" ".join([cause, *parsed.notes]), code="no_scores")
