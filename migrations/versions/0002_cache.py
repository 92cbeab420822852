"""The cache of model calls, and where a subject's question and words came from."""

import sqlalchemy as sa
from alembic import op

from app.db.guards import append_only

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "cached_replies",
        sa.Column("subject_id", sa.Uuid, nullable=False, index=True),
        sa.Column("key", sa.String(64), primary_key=True),
        sa.Column("reply", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, index=True),
    )
    op.create_table(
        "sources",
        sa.Column("source_id", sa.Uuid, primary_key=True),
        sa.Column("subject_id", sa.Uuid, primary_key=True),
    )
    append_only("sources")
    op.create_table(
        "judgment_questions",
        sa.Column("judgment_id", sa.Uuid, sa.ForeignKey("judgments.id"), primary_key=True),
        sa.Column("question_id", sa.Uuid, nullable=False, index=True),
        sa.Column("question_version", sa.Integer, nullable=False),
    )
    append_only("judgment_questions")
