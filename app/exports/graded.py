"""A judgment with its labels, as a record in each format."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pydantic_core import to_json

from app.calibration.labels.schemas import Label
from app.judging.pipeline import Submission
from app.judgments.schemas import Judgment

_AS_THEY_ARE = (
    *("id", "status", "created_at", "candidate_id", "interview_id", "question_id", "question_version"),
    *("question", "answer", "policy", "score", "max_score", "percent", "reasoning", "feedback"),
)
_ONE_TO_A_LINE = ("key_points_hit", "key_points_missed", "errors", "flags")
COLUMNS = (
    *_AS_THEY_ARE,
    *_ONE_TO_A_LINE,
    *("reference_answer", "calibrated_percent", "judge_model", "judge_version", "failure_code"),
    *("human_percent", "override_percent", "labels", "metadata"),
)


@dataclass(frozen=True)
class Graded:
    judgment: Judgment
    submission: Submission
    labels: list[Label]
    """The whole history, oldest first."""

    def in_full(self) -> dict[str, Any]:
        question = self.submission.question
        return self.judgment.model_dump(mode="json") | {
            "reference_answer": question.reference,
            "key_points": [point.model_dump() for point in question.key_points],
            "contexts": self.submission.contexts,
            **self._human(),
            "labels": [label.model_dump(mode="json") for label in self.labels],
        }

    def as_row(self) -> list[Any]:
        """The cells under `COLUMNS`."""
        judgment, fields = self.judgment, self.in_full()
        said = {"rater", "percent", "point_hits", "note", "override"}
        fields |= {name: "\n".join(fields[name]) for name in _ONE_TO_A_LINE} | {
            "calibrated_percent": judgment.calibrated and judgment.calibrated.percent,
            "judge_model": judgment.judge and judgment.judge.model,
            "judge_version": judgment.judge and judgment.judge.version,
            "failure_code": judgment.failure and judgment.failure.code,
            "labels": to_json(
                [label.model_dump(include=said) for label in self.labels if label.current]
            ).decode(),
            "metadata": to_json(judgment.metadata).decode(),
        }
        return [fields[name] for name in COLUMNS]

    def as_ragas_sample(self) -> dict[str, Any]:
        """RAGAS passes over the id and the scores, which are there to hold its own against."""
        question = self.submission.question
        return {
            "user_input": question.text,
            "response": self.submission.answer,
            "reference": question.reference or "\n".join(point.text for point in question.key_points) or None,
            "retrieved_contexts": self.submission.contexts or None,
            "judgment_id": str(self.judgment.id),
            "percent": self.judgment.percent,
            **self._human(),
        }

    def _human(self) -> dict[str, float | None]:
        current = [label for label in self.labels if label.current]
        return {
            "human_percent": round(fmean(label.percent for label in current), 1) if current else None,
            "override_percent": next((label.percent for label in reversed(current) if label.override), None),
        }
