"""Exports are read a page at a time, newest first, and hold no connection while the reader is slow."""

import json
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from functools import partial
from typing import Any

from sqlalchemy import RowMapping, Select, Table, select

from app.calibration.labels.store import labels_of
from app.calibration.labels.tables import labels
from app.comparing.contest import Contest
from app.comparing.result import Result
from app.comparisons.records import COMPARISONS, result_of
from app.comparisons.tables import comparisons
from app.config import load_config
from app.exports import training
from app.exports.graded import COLUMNS, Graded
from app.exports.schemas import DistillationQuery, ExportQuery, JudgmentExportQuery
from app.files import delimited
from app.judging.pipeline import Submission
from app.judgments.records import JUDGMENTS
from app.judgments.store import present
from app.judgments.tables import judgment_contents, judgment_questions, judgments
from app.runtime import Runtime
from app.web.paging import PageQuery, page_of

_JUDGMENTS_A_PAGE = 200
_COMPARISONS_A_PAGE = 20


class Exports:
    def __init__(self, runtime: Runtime) -> None:
        self._db, self._llm, self._settings = runtime.db, runtime.pipeline.llm, runtime.settings

    def distillation(self, wanted: DistillationQuery) -> AsyncIterator[bytes]:
        prompts = (self._llm or load_config(self._settings.config, None)).prompts
        return self._examples(
            wanted, partial(training.distillation, prompts=prompts, mix_vanilla=wanted.mix_vanilla)
        )

    def best_of_n(self, wanted: ExportQuery) -> AsyncIterator[bytes]:
        return self._examples(wanted, training.best_of_n)

    def preferences(self, wanted: ExportQuery) -> AsyncIterator[bytes]:
        return self._examples(wanted, training.preferences)

    async def judgments(self, wanted: JudgmentExportQuery) -> AsyncIterator[bytes]:
        header = delimited.BOM + delimited.line(COLUMNS)
        async for page in self._graded(wanted):
            if wanted.format == "csv":
                yield header + b"".join(delimited.line(graded.as_row()) for graded in page)
                header = b""
            elif wanted.format == "ragas":
                # RAGAS opens the file in the system's encoding, whichever that is.
                yield _lines(map(Graded.as_ragas_sample, page), only_ascii=True)
            else:
                yield _lines(map(Graded.in_full, page))

    async def _examples(
        self, wanted: ExportQuery, examples: Callable[[Contest, Result], Iterable[training.Example]]
    ) -> AsyncIterator[bytes]:
        query = COMPARISONS.where(comparisons.c.status == "completed")
        if wanted.question_id:
            query = query.where(comparisons.c.question_id == wanted.question_id)
        async for rows in self._pages(query, comparisons, wanted, _COMPARISONS_A_PAGE):
            for row in rows:
                for example in examples(Contest.model_validate(row.contest), result_of(row)):
                    yield _lines([example])

    async def _graded(self, wanted: JudgmentExportQuery) -> AsyncIterator[list[Graded]]:
        equal = (
            (judgments.c.status, wanted.status),
            (judgment_questions.c.question_id, wanted.question_id),
            (judgment_contents.c.interview_id, wanted.interview_id),
        )
        query = JUDGMENTS.where(
            judgments.c.status != "erased", *(column == value for column, value in equal if value)
        )
        if wanted.labelled:
            query = query.where(judgments.c.id.in_(select(labels.c.judgment_id)))
        async for rows in self._pages(query, judgments, wanted, _JUDGMENTS_A_PAGE):
            async with self._db.read() as connection:
                shown = await present(connection, rows)
                given = await labels_of(connection, [row.id for row in rows])
            yield [
                Graded(judgment, Submission.model_validate(row.submission), given.get(row.id, []))
                for judgment, row in zip(shown, rows, strict=True)
            ]

    async def _pages(
        self, query: Select[Any], table: Table, wanted: ExportQuery, size: int
    ) -> AsyncIterator[Sequence[RowMapping]]:
        if wanted.created_after:
            query = query.where(table.c.created_at >= wanted.created_after)
        if wanted.created_before:
            query = query.where(table.c.created_at < wanted.created_before)
        page = PageQuery(limit=size, cursor=None)
        while True:
            async with self._db.read() as connection:
                rows, more = await page_of(connection, query, table, page)
            yield rows
            if not more:
                return
            page = PageQuery(limit=size, cursor=rows[-1].id)


def _lines(records: Iterable[dict[str, Any]], *, only_ascii: bool = False) -> bytes:
    return "".join(json.dumps(record, ensure_ascii=only_ascii) + "\n" for record in records).encode()
