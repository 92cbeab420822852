from sqlalchemy import JSON, Column, ForeignKey, Index, Integer, PrimaryKeyConstraint, String, Uuid

from app.db.base import content, facts, subjects

batches = subjects(
    "batches",
    Column("idempotency_hash", String(64), unique=True),
    Index("ix_batches_created_at", "created_at", "id"),
)

# A row is a judgment like any other, or has the code of why it could not be one.
batch_rows = facts(
    "batch_rows",
    Column("batch_id", Uuid, ForeignKey("batches.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("judgment_id", Uuid, ForeignKey("judgments.id")),
    Column("row", Integer, nullable=False),
    Column("error_code", String(64)),
)

batch_contents = content(
    "batch_contents",
    Column("request_hash", String(64), nullable=False),
    Column("notes", JSON, nullable=False),
)

batch_row_contents = content(
    "batch_row_contents",
    Column("position", Integer, nullable=False),
    Column("sheet", JSON(none_as_null=True)),
    Column("error_message", JSON(none_as_null=True)),
    PrimaryKeyConstraint("subject_id", "position"),
)
