"""Comparisons and their results."""

import sqlalchemy as sa
from alembic import op

from app.db.guards import append_only

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _comparisons()
    _contents()
    _results()


def _comparisons() -> None:
    op.create_table(
        "comparisons",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("strategy", sa.String(16), nullable=False),
        sa.Column("mode", sa.String(16), nullable=False),
        sa.Column("parameters", sa.JSON, nullable=False),
        sa.Column("question_id", sa.Uuid, index=True),
        sa.Column("question_version", sa.Integer),
        sa.Column("judgment_ids", sa.JSON(none_as_null=True)),
        sa.Column("idempotency_hash", sa.String(64)),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.UniqueConstraint("idempotency_hash", name="uq_comparisons_idempotency_hash"),
    )
    op.create_index("ix_comparisons_created_at", "comparisons", ["created_at", "id"])
    op.create_index("ix_comparisons_status", "comparisons", ["status", "created_at", "id"])
    terms = ("strategy", "mode", "parameters", "question_id", "question_version", "judgment_ids")
    append_only("comparisons", fixed=("id", *terms, "idempotency_hash", "created_at"))


def _contents() -> None:
    op.create_table(
        "comparison_contents",
        sa.Column("subject_id", sa.Uuid, primary_key=True),
        sa.Column("contest", sa.JSON, nullable=False),
        sa.Column("candidate_ids", sa.JSON, nullable=False),
        sa.Column("metadata", sa.JSON, nullable=False),
        sa.Column("request_hash", sa.String(64), nullable=False),
    )
    op.create_table(
        "comparison_answers",
        sa.Column("subject_id", sa.Uuid, nullable=False, index=True),
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("candidate_id", sa.Text, index=True),
        sa.Column("answer_hash", sa.String(64), nullable=False, index=True),
    )


def _results() -> None:
    op.create_table(
        "comparison_results",
        sa.Column("comparison_id", sa.Uuid, sa.ForeignKey("comparisons.id"), primary_key=True),
        sa.Column("figures", sa.JSON, nullable=False),
    )
    append_only("comparison_results")
    op.create_table(
        "comparison_result_contents",
        sa.Column("subject_id", sa.Uuid, primary_key=True),
        sa.Column("words", sa.JSON, nullable=False),
    )
