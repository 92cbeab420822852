"""Keys and interviews."""

import sqlalchemy as sa
from alembic import op

from app.db.guards import append_only

revision = "0004"
down_revision = "0003"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _access()
    _interviews()
    _questions_and_answers()


def _access() -> None:
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.String(16), nullable=False),
        sa.Column("secret_hash", sa.String(64), nullable=False),
        sa.Column("per_minute", sa.Integer),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("revoked_at", MOMENT),
        sa.UniqueConstraint("name", name="uq_api_keys_name"),
        sa.UniqueConstraint("secret_hash", name="uq_api_keys_secret_hash"),
    )
    op.create_table(
        "interview_tokens",
        sa.Column("interview_id", sa.Uuid, primary_key=True),
        sa.Column("secret_hash", sa.String(64), nullable=False),
        sa.Column("expires_at", MOMENT, nullable=False),
        sa.UniqueConstraint("secret_hash", name="uq_interview_tokens_secret_hash"),
    )
    op.create_table(
        "request_counts",
        sa.Column("caller_id", sa.Uuid, primary_key=True),
        sa.Column("ends_at", MOMENT, nullable=False),
        sa.Column("requests", sa.Integer, nullable=False),
    )


def _interviews() -> None:
    op.create_table(
        "interviews",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("mode", sa.String(16), nullable=False),
        sa.Column("policy", sa.String(64), nullable=False),
        sa.Column("language", sa.String(8)),
        sa.Column("follow_ups", sa.Boolean, nullable=False),
        sa.Column("question_count", sa.Integer, nullable=False),
    )
    op.create_index("ix_interviews_created_at", "interviews", ["created_at", "id"])
    append_only(
        "interviews", fixed=("id", "created_at", "mode", "policy", "language", "follow_ups", "question_count")
    )
    op.create_table(
        "interview_contents",
        sa.Column("subject_id", sa.Uuid, primary_key=True),
        sa.Column("candidate_id", sa.Text, index=True),
        sa.Column("metadata", sa.JSON, nullable=False),
    )


def _questions_and_answers() -> None:
    op.create_table(
        "interview_questions",
        sa.Column("interview_id", sa.Uuid, sa.ForeignKey("interviews.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("question_id", sa.Uuid, nullable=False),
        sa.Column("question_version", sa.Integer, nullable=False),
    )
    append_only("interview_questions")
    op.create_table(
        "interview_answers",
        sa.Column("interview_id", sa.Uuid, sa.ForeignKey("interviews.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("follow_up", sa.Boolean, primary_key=True),
        sa.Column("judgment_id", sa.Uuid, sa.ForeignKey("judgments.id")),
    )
    append_only("interview_answers")
    op.create_table(
        "follow_ups",
        sa.Column("subject_id", sa.Uuid, primary_key=True),
        sa.Column("text", sa.Text),
        sa.Column("source", sa.String(16)),
    )
