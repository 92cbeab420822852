"""A question's life: created, edited into new versions, checked, retired and perhaps restored."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID, uuid4

from sqlalchemy import RowMapping, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.base import now
from app.errors import ConflictError, InvalidError, JudgeError, UnavailableError
from app.judging.pipeline import Submission
from app.judging.question import Rubric
from app.providers.trail import Trail
from app.questions import store, weaknesses
from app.questions.items import Item
from app.questions.schemas import (
    BankQuestion,
    QuestionChanges,
    QuestionCheck,
    QuestionQuery,
    QuestionReplacement,
    QuestionRequest,
    Status,
    Topic,
)
from app.questions.tables import questions
from app.runtime import Runtime
from app.web.paging import Page, page_of


class Bank:
    def __init__(self, runtime: Runtime) -> None:
        self._db, self._pipeline = runtime.db, runtime.pipeline

    async def create(self, request: QuestionRequest) -> BankQuestion:
        async with self._db.write() as connection:
            await store.lock(connection)
            return await _save(connection, uuid4(), 1, request.item())

    async def get(self, name: str, version: int | None = None) -> BankQuestion:
        return _present(await self._row(name, version))

    async def page(self, wanted: QuestionQuery) -> Page[BankQuestion]:
        query = store.NEWEST.where(store.matching(wanted), questions.c.status == wanted.status)
        if wanted.external_id:
            query = query.where(questions.c.external_id == wanted.external_id)
        async with self._db.read() as connection:
            rows, cursor = await page_of(connection, query, questions, wanted)
        return Page(items=[_present(row) for row in rows], next=cursor)

    async def topics(self) -> list[Topic]:
        """Topics and difficulties are spelt as in the oldest question that has them."""
        group = (questions.c.folded_topic, questions.c.folded_difficulty)
        ranked = (
            select(
                questions.c.id,
                questions.c.folded_topic,
                func.count().over(partition_by=group).label("total"),
                func.row_number().over(partition_by=group, order_by=questions.c.created_at).label("place"),
            )
            .where(store.ACTIVE)
            .subquery()
        )
        query = store.NEWEST.add_columns(ranked.c.folded_topic, ranked.c.total).join(
            ranked, ranked.c.id == questions.c.id
        )
        async with self._db.read() as connection:
            rows = await connection.execute(query.where(ranked.c.place == 1).order_by(questions.c.created_at))
        topics: dict[str | None, Topic] = {}
        for row in rows.mappings():
            item = store.item_of(row)
            topic = topics.setdefault(row.folded_topic, Topic(topic=item.topic, count=0, difficulties={}))
            topic.count += row.total
            if item.difficulty:
                topic.difficulties[item.difficulty] = row.total
        return list(topics.values())

    async def edit(self, name: str, edit: QuestionReplacement | QuestionChanges) -> BankQuestion:
        async with self._db.write() as connection:
            await store.lock(connection)
            row = await store.row_of(connection, name)
            if row.status == "retired":
                raise ConflictError("The question is retired; restore it first.", code="question_retired")
            if edit.version not in {None, row.version}:
                raise ConflictError(
                    f"You edited version {edit.version}, and the newest is {row.version}.",
                    code="stale_version",
                )
            item = _edited(row, edit)
            if item == store.item_of(row):
                return _present(row)
            return await _save(connection, row.id, row.version + 1, item)

    async def move(self, name: str, status: Status) -> BankQuestion:
        async with self._db.write() as connection:
            await store.lock(connection)
            row = await store.row_of(connection, name)
            await connection.execute(update(questions).filter_by(id=row.id).values(status=status))
            return _present(await store.row_of(connection, str(row.id)))

    async def rubric(self, name: str, version: int | None = None) -> Rubric:
        return await self._rubric(store.item_of(await self._row(name, version)))

    async def check(self, name: str) -> QuestionCheck:
        row = await self._row(name)
        item = store.item_of(row)
        if item.reference_answer is None:
            return QuestionCheck(
                version=row.version,
                rubric=await self._rubric(item),
                reference_percent=None,
                judge=None,
                warnings=weaknesses.by_rule(item),
            )
        with _judge_at_work():
            submission = Submission(question=item.to_judge_by(), answer=item.reference_answer)
            outcome = await self._pipeline.judge(submission, Trail())
        return QuestionCheck(
            version=row.version,
            rubric=outcome.rubric,
            reference_percent=outcome.verdict.percent,
            judge=outcome.judge,
            warnings=weaknesses.by_judge(item, outcome),
        )

    async def _rubric(self, item: Item) -> Rubric:
        question = item.to_judge_by()
        self._pipeline.check(Submission(question=question, answer=""))
        with _judge_at_work():
            return await self._pipeline.rubrics.of(question, Trail())

    async def _row(self, name: str, version: int | None = None) -> RowMapping:
        async with self._db.read() as connection:
            return await store.row_of(connection, name, version)


@contextmanager
def _judge_at_work() -> Iterator[None]:
    try:
        yield
    except JudgeError as error:
        raise UnavailableError(f"The judge failed: {error}", code=error.code) from None


def _edited(row: RowMapping, edit: QuestionReplacement | QuestionChanges) -> Item:
    before, sent = store.item_of(row), edit.model_fields_set
    if "question" in sent and edit.question is None:
        raise InvalidError("question: Cannot be cleared")
    after = edit.item_with(edit.question or before.question)
    kept = set(Item.model_fields) - sent - {"id"} if isinstance(edit, QuestionChanges) else set()
    if sent.isdisjoint({"id", "external_id"}) or after.id == str(row.id):
        kept.add("id")
    return after.model_copy(update={name: getattr(before, name) for name in kept})


async def _save(connection: AsyncConnection, question_id: UUID, version: int, item: Item) -> BankQuestion:
    holder = item.id and await store.find(connection, item.id)
    if holder and holder.id != question_id:
        raise ConflictError(
            f"The id `{item.id}` belongs to the {holder.status} question {holder.id}.", code="id_taken"
        )
    columns = store.columns_of(item) | {"id": question_id, "version": version}
    await store.save(connection, store.writes(connection.dialect, [columns], now()))
    return _present(await store.row_of(connection, str(question_id)))


def _present(row: RowMapping) -> BankQuestion:
    item = store.item_of(row)
    stored = {name: row[name] for name in ("id", "version", "status", "created_at", "updated_at")}
    return BankQuestion(**dict(item) | stored, external_id=item.id, warnings=weaknesses.by_rule(item))
