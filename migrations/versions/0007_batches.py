"""Batches."""

import sqlalchemy as sa
from alembic import op

from app.db.guards import append_only

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "batches",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("idempotency_hash", sa.String(64)),
        sa.UniqueConstraint("idempotency_hash", name="uq_batches_idempotency_hash"),
    )
    op.create_index("ix_batches_created_at", "batches", ["created_at", "id"])
    append_only("batches", fixed=("id", "created_at", "idempotency_hash"))
    op.create_table(
        "batch_rows",
        sa.Column("batch_id", sa.Uuid, sa.ForeignKey("batches.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("judgment_id", sa.Uuid, sa.ForeignKey("judgments.id")),
        sa.Column("row", sa.Integer, nullable=False),
        sa.Column("error_code", sa.String(64)),
    )
    append_only("batch_rows")
    op.create_table(
        "batch_contents",
        sa.Column("subject_id", sa.Uuid, primary_key=True),
        sa.Column("request_hash", sa.String(64), nullable=False),
        sa.Column("notes", sa.JSON, nullable=False),
    )
    op.create_table(
        "batch_row_contents",
        sa.Column("subject_id", sa.Uuid, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("sheet", sa.JSON(none_as_null=True)),
        sa.Column("error_message", sa.JSON(none_as_null=True)),
    )
