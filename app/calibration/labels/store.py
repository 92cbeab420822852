"""The SQL behind labels. Each function works inside its caller's transaction."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from uuid import UUID

from sqlalchemy import RowMapping, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.calibration.labels.schemas import Label
from app.calibration.labels.tables import label_contents, labels

_WORDS = ("rater", "note", "entered_by")
_IDS_AT_ONCE = 5000

# An inner join, so the labels of an erased judgment are gone from every reading.
LABELS = (
    select(labels, *(label_contents.c[name] for name in _WORDS))
    .join_from(labels, label_contents)
    .order_by(labels.c.created_at, labels.c.id)
)


async def add(connection: AsyncConnection, new: Sequence[Label]) -> None:
    """Do so only in a transaction that has found their judgments not erased."""
    if new:
        await connection.execute(
            insert(labels), [label.model_dump(include={*labels.c.keys()}) for label in new]
        )
        words = [
            {"subject_id": label.judgment_id, "label_id": label.id, **label.model_dump(include={*_WORDS})}
            for label in new
        ]
        await connection.execute(insert(label_contents), words)


async def labels_of(connection: AsyncConnection, judgment_ids: Collection[UUID]) -> dict[UUID, list[Label]]:
    """The whole history of each judgment that has one, oldest first."""
    ids = list(judgment_ids)
    found: dict[UUID, list[Label]] = {}
    for start in range(0, len(ids), _IDS_AT_ONCE):
        rows = await connection.execute(
            LABELS.where(labels.c.judgment_id.in_(ids[start : start + _IDS_AT_ONCE]))
        )
        found |= histories(rows.mappings())
    return found


async def overrides_of(connection: AsyncConnection, judgment_ids: Collection[UUID]) -> dict[UUID, Label]:
    """The override in force on each judgment that has one: the newest that its rater has not replaced."""
    return {
        label.judgment_id: label
        for history in (await labels_of(connection, judgment_ids)).values()
        for label in history
        if label.override and label.current
    }


def histories(rows: Iterable[RowMapping]) -> dict[UUID, list[Label]]:
    """The labels in rows of `LABELS`, by judgment."""
    found: defaultdict[UUID, list[Label]] = defaultdict(list)
    newest: dict[tuple[UUID, str], Label] = {}
    for row in rows:
        label = Label(**row, current=True)
        key = (label.judgment_id, rater_key(label.rater))
        if key in newest:
            newest[key].current = False
        newest[key] = label
        found[label.judgment_id].append(label)
    return dict(found)


def rater_key(rater: str) -> str:
    """`Mei` and `mei` are one person."""
    return rater.casefold()
