"""What to label next: the flagged judgments, mixed with a random share of all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count, islice
from typing import Any
from uuid import UUID

from sqlalchemy import Select, exists, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.calibrating.report import MIN_LABELS
from app.calibration.labels.schemas import Picked
from app.calibration.labels.store import labels_of, rater_key
from app.calibration.labels.tables import label_contents, labels
from app.judging.once import digest
from app.judgments.tables import judgment_contents, judgments, result_flags

SHOWN = 20

_SECOND_OPINIONS_SEARCHED = 2000
_NOT_DOUBTS = ("no_answer", "generated_rubric")


@dataclass(frozen=True)
class Waiting:
    """It holds nothing of the judge's."""

    id: UUID
    ticket: str
    question: str
    answer: str
    created_at: datetime


@dataclass(frozen=True)
class Progress:
    labelled: int
    random: int


def ticket_for(judgment_id: UUID, picked: Picked) -> str:
    """Carries how an answer was picked from the queue to its label, in a form that tells the reviewer nothing."""
    return digest(judgment_id, picked)[:10]


def picked_by(judgment_id: UUID, ticket: str) -> Picked:
    """An answer that the reviewer went looking for was not picked at random."""
    return "random" if ticket == ticket_for(judgment_id, "random") else "doubtful"


async def progress(connection: AsyncConnection) -> Progress:
    earlier = labels.alias()
    is_first = ~exists().where(
        earlier.c.judgment_id == labels.c.judgment_id, earlier.c.created_at < labels.c.created_at
    )
    query = select(func.count(), func.count().filter(labels.c.picked == "random"))
    return Progress(
        *(await connection.execute(query.join_from(labels, label_contents).where(is_first))).one()
    )


async def unlabelled(connection: AsyncConnection, done: Progress) -> list[Waiting]:
    """Ids are random, so their order is a fair draw. The doubtful come from its far end, to leave it so."""
    open_ = select(judgments.c.id).where(
        judgments.c.status == "completed",
        ~exists().where(labels.c.judgment_id == judgments.c.id),
        ~exists().where(labels.c.judgment_id == judgments.c.regrade_of),
        ~exists().where(result_flags.c.flag == "no_answer", result_flags.c.judgment_id == judgments.c.id),
    )
    flagged = open_.where(
        judgments.c.id.in_(select(result_flags.c.judgment_id).where(result_flags.c.flag.not_in(_NOT_DOUBTS)))
    )
    drawn = await _first(connection, open_.order_by(judgments.c.id), SHOWN)
    doubtful = await _first(connection, flagged.order_by(judgments.c.id.desc()), SHOWN)
    return await _shown(connection, dict(islice(_mixed(drawn, doubtful, done), SHOWN)))


async def for_second_opinion(connection: AsyncConnection, rater: str) -> list[Waiting]:
    """Answers that one other person has labelled lately, in an order that owes nothing to their scores."""
    newest = select(labels.c.judgment_id).order_by(labels.c.created_at.desc())
    histories = await labels_of(connection, set(await _first(connection, newest, _SECOND_OPINIONS_SEARCHED)))
    raters = {key: {rater_key(label.rater) for label in history} for key, history in histories.items()}
    wanted = sorted(key for key, names in raters.items() if len(names) == 1 and rater_key(rater) not in names)
    return await _shown(connection, {key: histories[key][0].picked for key in wanted[:SHOWN]})


def _mixed(drawn: Sequence[UUID], doubtful: Sequence[UUID], done: Progress) -> Iterator[tuple[UUID, Picked]]:
    """Every other place is random until agreement can be measured, then every third.

    Which place of each two or three it is varies, so that a reviewer cannot tell by counting.
    """
    period, taken = 2 if done.random < MIN_LABELS else 3, set[UUID]()
    for place in count(done.labelled):
        round_, turn = divmod(place, period)
        random_turn = int(digest(round_), 16) % period if round_ else period - 1
        streams: list[tuple[Sequence[UUID], Picked]] = [(doubtful, "doubtful"), (drawn, "random")]
        offered = (
            (key, how) for keys, how in streams[turn == random_turn :] for key in keys if key not in taken
        )
        if (chosen := next(offered, None)) is None:
            return
        taken.add(chosen[0])
        yield chosen


async def _first(connection: AsyncConnection, query: Select[Any], limit: int) -> Sequence[UUID]:
    return (await connection.scalars(query.limit(limit))).all()


async def _shown(connection: AsyncConnection, picked: dict[UUID, Picked]) -> list[Waiting]:
    query = select(judgments.c.id, judgments.c.created_at, judgment_contents.c.submission).join(
        judgment_contents, judgment_contents.c.subject_id == judgments.c.id
    )
    found = {
        key: Waiting(key, ticket_for(key, picked[key]), said["question"]["text"], said["answer"], created_at)
        for key, created_at, said in await connection.execute(query.where(judgments.c.id.in_(picked)))
    }
    return [found[key] for key in picked if key in found]
