"""Between a comparison and its rows. Figures are stored apart from words, so that the words can be erased."""

from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from sqlalchemy import RowMapping, select

from app.audit.store import Summary
from app.comparing.contest import Contest
from app.comparing.result import Result
from app.comparisons.schemas import Comparison, ComparisonPart
from app.comparisons.tables import (
    comparison_contents,
    comparison_result_contents,
    comparison_results,
    comparisons,
)
from app.judging.once import digest

COMPARISONS = select(
    comparisons, comparison_contents, comparison_results.c.figures, comparison_result_contents.c.words
).select_from(
    comparisons.outerjoin(comparison_contents, comparison_contents.c.subject_id == comparisons.c.id)
    .outerjoin(comparison_results)
    .outerjoin(comparison_result_contents, comparison_result_contents.c.subject_id == comparisons.c.id)
)
_FACTS = ("id", "status", "strategy", "mode", "question_id", "question_version", "judgment_ids", "created_at")


@dataclass(frozen=True)
class Entry:
    """A comparison as it is accepted."""

    contest: Contest
    candidate_ids: list[str | None]
    metadata: dict[str, Any] = field(default_factory=dict)
    question_id: UUID | None = None
    question_version: int | None = None
    judgment_ids: list[UUID] | None = None


def answer_hashes(contest: Contest) -> list[str]:
    return [digest(contest.question.text, answer) for answer in contest.answers]


def halves(result: Result) -> tuple[dict[str, Any], dict[str, Any]]:
    """The figures and the words."""
    figures = result.model_dump(mode="json")
    on_pairs = [[order.pop("reasoning") for order in pair["orders"]] for pair in figures["pairs"]]
    return figures, {"reasoning": figures.pop("reasoning"), "pairs": on_pairs}


def result_of(row: RowMapping) -> Result:
    """The result in a completed row of `COMPARISONS`."""
    pairs = [
        pair
        | {"orders": [order | {"reasoning": text} for order, text in zip(pair["orders"], texts, strict=True)]}
        for pair, texts in zip(row.figures["pairs"], row.words["pairs"], strict=True)
    ]
    return Result.model_validate(row.figures | row.words | {"pairs": pairs})


def comparison_of(row: RowMapping, attempts: Summary) -> Comparison:
    fields: dict[str, Any] = {name: row[name] for name in _FACTS} | row.parameters | {"usage": attempts.usage}
    if row.contest:
        fields |= {"question": row.contest["question"]["text"], "answers": row.contest["answers"]}
        fields |= {"candidate_ids": row.candidate_ids, "metadata": row.metadata}
    if attempts.last and row.status != "pending":
        fields |= {"judge": attempts.last.judge, "completed_at": attempts.last.finished_at}
        fields["failure"] = attempts.last.failure if row.status == "failed" else None
    if row.status == "completed":
        fields |= dict(result_of(row))
    return Comparison.model_validate(fields)


def part_of(row: RowMapping, answer: int) -> ComparisonPart:
    result = result_of(row) if row.status == "completed" else None
    places = result.ranking or (result.best,) if result else ()
    return ComparisonPart(
        comparison_id=row.id,
        status=row.status,
        question=row.contest["question"]["text"],
        answer=row.contest["answers"][answer],
        answers_compared=len(row.contest["answers"]),
        place=next(
            (1 + sum(map(len, places[:n])) for n, place in enumerate(places) if answer in place), None
        ),
        standing=result.standings[answer] if result else None,
        created_at=row.created_at,
    )
