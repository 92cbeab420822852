"""Judgments, their attempts and results, and work done on questions."""

import sqlalchemy as sa
from alembic import op

from app.db.guards import append_only

revision = "0001"
down_revision = None

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _judgments()
    _results()
    _attempts()
    op.create_table(
        "question_work",
        sa.Column("key", sa.String(64), primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
    )


def _judgments() -> None:
    op.create_table(
        "judgments",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("policy", sa.String(64), nullable=False),
        sa.Column("given_type", sa.String(8)),
        sa.Column("regrade_of", sa.Uuid, sa.ForeignKey("judgments.id")),
        sa.Column("idempotency_hash", sa.String(64)),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.UniqueConstraint("idempotency_hash", name="uq_judgments_idempotency_hash"),
    )
    op.create_index("ix_judgments_created_at", "judgments", ["created_at", "id"])
    op.create_index("ix_judgments_status", "judgments", ["status", "created_at", "id"])
    append_only(
        "judgments", fixed=("id", "policy", "given_type", "regrade_of", "idempotency_hash", "created_at")
    )
    op.create_table(
        "judgment_contents",
        sa.Column("subject_id", sa.Uuid, primary_key=True),
        sa.Column("submission", sa.JSON, nullable=False),
        sa.Column("metadata", sa.JSON, nullable=False),
        sa.Column("candidate_id", sa.Text, index=True),
        sa.Column("interview_id", sa.Text, index=True),
    )


def _results() -> None:
    op.create_table(
        "results",
        sa.Column("judgment_id", sa.Uuid, sa.ForeignKey("judgments.id"), primary_key=True),
        sa.Column("type", sa.String(8), nullable=False),
        sa.Column("type_source", sa.String(16), nullable=False),
        sa.Column("required_count", sa.Integer),
        sa.Column("language", sa.String(8), nullable=False),
        sa.Column("score", sa.Double, nullable=False),
        sa.Column("max_score", sa.Double, nullable=False),
        sa.Column("percent", sa.Double, nullable=False),
        sa.Column("figures", sa.JSON, nullable=False),
    )
    append_only("results")
    op.create_table(
        "result_flags",
        sa.Column("flag", sa.String(32), primary_key=True),
        sa.Column("judgment_id", sa.Uuid, sa.ForeignKey("judgments.id"), primary_key=True),
    )
    append_only("result_flags")
    op.create_table(
        "result_contents",
        sa.Column("subject_id", sa.Uuid, primary_key=True),
        sa.Column("words", sa.JSON, nullable=False),
        sa.Column("rubric", sa.JSON, nullable=False),
    )


def _attempts() -> None:
    op.create_table(
        "attempts",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("subject_id", sa.Uuid, nullable=False, index=True),
        sa.Column("judge_kind", sa.String(8), nullable=False),
        sa.Column("judge_model", sa.Text),
        sa.Column("judge_version", sa.String(64), nullable=False),
        sa.Column("failure_code", sa.String(64)),
        sa.Column("retryable", sa.Boolean),
        sa.Column("call_count", sa.Integer, nullable=False),
        sa.Column("input_tokens", sa.BigInteger, nullable=False),
        sa.Column("output_tokens", sa.BigInteger, nullable=False),
        sa.Column("cost", sa.Double),
        sa.Column("calls", sa.JSON, nullable=False),
        sa.Column("started_at", MOMENT, nullable=False),
        sa.Column("finished_at", MOMENT, nullable=False),
    )
    append_only("attempts")
    op.create_table(
        "attempt_contents",
        sa.Column("subject_id", sa.Uuid, nullable=False, index=True),
        sa.Column("attempt_id", sa.Uuid, sa.ForeignKey("attempts.id"), primary_key=True),
        sa.Column("failure_message", sa.JSON(none_as_null=True)),
        sa.Column("calls", sa.JSON, nullable=False),
    )
