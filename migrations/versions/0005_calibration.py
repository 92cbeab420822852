"""Labels, calibrations, trials and reviewers' sessions."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from app.db.guards import append_only

revision = "0005"
down_revision = "0004"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _labels()
    _calibrations()
    _calibration_records()
    _trials()
    _repeat_records()
    op.create_table(
        "review_sessions",
        sa.Column("secret_hash", sa.String(64), primary_key=True),
        sa.Column("caller_id", sa.String(64), nullable=False),
        sa.Column("rater", sa.Text, nullable=False),
        sa.Column("expires_at", MOMENT, nullable=False),
    )


def _labels() -> None:
    op.create_table(
        "labels",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("judgment_id", sa.Uuid, sa.ForeignKey("judgments.id"), nullable=False, index=True),
        sa.Column("percent", sa.Double, nullable=False),
        sa.Column("point_hits", sa.JSON(none_as_null=True)),
        sa.Column("override", sa.Boolean, nullable=False),
        sa.Column("picked", sa.String(16), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
    )
    append_only("labels")
    op.create_table(
        "label_contents",
        sa.Column("subject_id", sa.Uuid, nullable=False, index=True),
        sa.Column("label_id", sa.Uuid, sa.ForeignKey("labels.id"), primary_key=True),
        sa.Column("rater", sa.Text, nullable=False),
        sa.Column("note", sa.Text),
        sa.Column("entered_by", sa.Text),
    )


def _subjects(name: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        name,
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        *columns,
    )
    append_only(name, fixed=("id", "created_at", *(column.name for column in columns)))


def _calibrations() -> None:
    _subjects(
        "calibrations",
        sa.Column("policy", sa.String(64), nullable=False),
        sa.Column("judge_version", sa.String(64), nullable=False),
        sa.Column("review_width", sa.Double, nullable=False),
    )
    op.create_index("ix_calibrations_created_at", "calibrations", ["created_at", "id"])
    op.create_table(
        "calibration_events",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("calibration_id", sa.Uuid, sa.ForeignKey("calibrations.id"), nullable=False),
        sa.Column("event", sa.String(16), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
    )
    append_only("calibration_events")


def _calibration_records() -> None:
    op.create_table(
        "calibration_results",
        sa.Column("calibration_id", sa.Uuid, sa.ForeignKey("calibrations.id"), primary_key=True),
        sa.Column("labels", sa.Integer),
        sa.Column("method", sa.String(16)),
        sa.Column("model", sa.JSON(none_as_null=True)),
        sa.Column("validation", sa.JSON(none_as_null=True)),
        sa.Column("failure_code", sa.String(64)),
        sa.Column("finished_at", MOMENT, nullable=False),
    )
    append_only("calibration_results")
    op.create_table(
        "calibration_examples",
        sa.Column("subject_id", sa.Uuid, nullable=False, index=True),
        sa.Column("calibration_id", sa.Uuid, sa.ForeignKey("calibrations.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("question", sa.String(16)),
        sa.Column("example", sa.JSON(none_as_null=True)),
    )
    op.create_index(
        "ix_calibration_examples_question", "calibration_examples", ["calibration_id", "question"]
    )


def _trials() -> None:
    _subjects(
        "trials",
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("policy", sa.String(64), nullable=False),
        sa.Column("judge_version", sa.String(64), nullable=False),
        sa.Column("skipped", sa.JSON, nullable=False),
    )
    op.create_index("ix_trials_created_at", "trials", ["created_at", "id"])
    _subjects(
        "repeats",
        sa.Column("trial_id", sa.Uuid, sa.ForeignKey("trials.id"), nullable=False, index=True),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("judgment_id", sa.Uuid, sa.ForeignKey("judgments.id"), index=True),
        sa.Column("question_id", sa.Uuid),
    )


def _repeat_records() -> None:
    op.create_table(
        "repeat_results",
        sa.Column("repeat_id", sa.Uuid, sa.ForeignKey("repeats.id"), primary_key=True),
        sa.Column("judge_version", sa.String(64), nullable=False),
        sa.Column("type", sa.String(8), nullable=False),
        sa.Column("language", sa.String(8), nullable=False),
        sa.Column("score", sa.Double, nullable=False),
        sa.Column("percent", sa.Double, nullable=False),
        sa.Column("figures", sa.JSON, nullable=False),
    )
    append_only("repeat_results")
    for name in ("submission", "verdict"):
        op.create_table(
            f"repeat_{name}s",
            sa.Column("subject_id", sa.Uuid, primary_key=True),
            sa.Column(name, sa.JSON, nullable=False),
        )
