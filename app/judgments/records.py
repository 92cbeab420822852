"""Between a judgment and its rows. Figures are stored apart from words, so that the words can be erased."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from sqlalchemy import RowMapping, select

from app.audit.store import Summary
from app.judging import similarity
from app.judging.pipeline import Submission
from app.judging.verdict import Outcome
from app.judgments.schemas import Judgment, JudgmentRequest
from app.judgments.tables import judgment_contents, judgment_questions, judgments, result_contents, results
from app.questions.lookup import Banked

# Whatever is not named here is content, so a new field is erasable unless someone decides otherwise.
_FIGURES = ("dimensions", "signals", "flags", "min_score", "calculation", "samples", "calibrated")
_FIGURES_OF_EACH = {"analysis": ("weight", "credit", "hit", "listed"), "error_analysis": ("penalty",)}
_SCORES = ("score", "max_score", "percent")

_IN_BANK = (judgment_questions.c.question_id, judgment_questions.c.question_version)

JUDGMENTS = select(judgments, judgment_contents, results, result_contents.c.words, *_IN_BANK).select_from(
    judgments.outerjoin(judgment_contents, judgment_contents.c.subject_id == judgments.c.id)
    .outerjoin(results)
    .outerjoin(judgment_questions, judgment_questions.c.judgment_id == judgments.c.id)
    .outerjoin(result_contents, result_contents.c.subject_id == judgments.c.id)
)


@dataclass(frozen=True)
class Entry:
    """An answer as it is accepted."""

    submission: Submission
    candidate_id: str | None = None
    interview_id: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    regrade_of: UUID | None = None
    question_id: UUID | None = None
    question_version: int | None = None

    @classmethod
    def asked(cls, request: JudgmentRequest, banked: Banked | None) -> "Entry":
        """`banked` is the question that the request's `question_id` names."""
        who = (request.candidate_id, request.interview_id)
        if banked is None:
            return cls(
                request.submission(request.question_with(request.question or "")),
                *who,
                request.all_metadata(),
            )
        metadata = banked.metadata | request.all_metadata()
        return cls(request.submission(banked.question), *who, metadata, None, banked.id, banked.version)

    @classmethod
    def of(cls, row: RowMapping) -> "Entry":
        submission = Submission.model_validate(row.submission)
        return cls(
            submission,
            row.candidate_id,
            row.interview_id,
            row.metadata,
            row.regrade_of,
            row.question_id,
            row.question_version,
        )

    def repeats(self, first: "Entry") -> bool:
        """Whether one request could have made both. The bank may have been edited in between."""
        if self.question_id and self.question_id == first.question_id:
            submission = self.submission.model_copy(update={"question": first.submission.question})
            return (
                replace(
                    self,
                    submission=submission,
                    metadata=first.metadata,
                    question_version=first.question_version,
                )
                == first
            )
        return self == first


def result_rows(judgment_id: UUID, outcome: Outcome) -> tuple[dict[str, Any], dict[str, Any]]:
    """The rows for `results` and `result_contents`."""
    words = outcome.verdict.model_dump(mode="json")
    figures = {name: words.pop(name) for name in _FIGURES}
    figures["flags"].sort()
    for name, fields in _FIGURES_OF_EACH.items():
        figures[name] = [{field: item.pop(field) for field in fields} for item in words[name]]
    facts = {
        "judgment_id": judgment_id,
        **outcome.rubric.model_dump(include={"type", "type_source", "required_count"}),
        "language": outcome.language,
        **{name: words.pop(name) for name in _SCORES},
        "figures": figures,
    }
    return facts, {"subject_id": judgment_id, "words": words, "rubric": outcome.rubric}


def judgment_of(row: Mapping[Any, Any], attempts: Summary) -> Judgment:
    """The judgment in a row of `JUDGMENTS`."""
    fields: dict[str, Any] = {
        name: row[name]
        for name in ("id", "status", "policy", "regrade_of", "created_at", "question_id", "question_version")
    }
    fields |= {
        "type": row["given_type"],
        "type_source": row["given_type"] and "given",
        "usage": attempts.usage,
    }
    if row["submission"]:
        fields |= {name: row[name] for name in ("candidate_id", "interview_id", "metadata")}
        fields |= {"question": row["submission"]["question"]["text"], "answer": row["submission"]["answer"]}
    if attempts.last and row["status"] != "pending":
        fields |= {"judge": attempts.last.judge, "completed_at": attempts.last.finished_at}
        if row["status"] == "failed":
            fields["failure"] = attempts.last.failure
    if row["status"] == "completed":
        fields |= _verdict_fields(row)
    return Judgment.model_validate(fields)


def _verdict_fields(row: Mapping[Any, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = row["words"] | row["figures"]
    for name in _FIGURES_OF_EACH:
        fields[name] = [
            words | figures for words, figures in zip(row["words"][name], row["figures"][name], strict=True)
        ]
    listed = [point for point in fields["analysis"] if point["listed"]]
    return (
        {"min_score": 0}
        | fields
        | {
            "similarity_band": similarity.band(fields["signals"].get("similarity")),
            **{name: row[name] for name in ("type", "type_source", "required_count", "language", *_SCORES)},
            "key_points_hit": [point["point"] for point in listed if point["hit"]],
            "key_points_missed": [point["point"] for point in listed if not point["hit"]],
            "errors": [error["evidence"] for error in fields["error_analysis"]],
        }
    )
