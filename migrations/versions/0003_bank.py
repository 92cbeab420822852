"""The question bank."""

import sqlalchemy as sa
from alembic import op

from app.db.guards import append_only

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "questions",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("external_id", sa.Text),
        sa.Column("wording_hash", sa.String(32), nullable=False),
        sa.Column("item_hash", sa.String(32), nullable=False),
        sa.Column("folded_topic", sa.Text, index=True),
        sa.Column("folded_difficulty", sa.Text),
        sa.Column("folded_tags", sa.Text, nullable=False),
        sa.Column("folded_text", sa.Text, nullable=False),
        sa.UniqueConstraint("external_id", name="uq_questions_external_id"),
    )
    op.create_index("ix_questions_created_at", "questions", ["created_at", "id"])
    op.create_table(
        "question_versions",
        sa.Column("question_id", sa.Uuid, sa.ForeignKey("questions.id"), primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("item", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    )
    append_only("question_versions")
