"""The bank holds the operator's words, never a candidate's, so erasure leaves it alone."""

from sqlalchemy import Column, ForeignKey, Index, Integer, String, Table, Text, Uuid

from app.db.base import Moment, metadata

# Where each question stands. The columns from `external_id` on follow from its newest version.
questions = Table(
    "questions",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("status", String(16), nullable=False),
    Column("version", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("external_id", Text, unique=True),
    Column("wording_hash", String(32), nullable=False),
    Column("item_hash", String(32), nullable=False),
    Column("folded_topic", Text, index=True),
    Column("folded_difficulty", Text),
    Column("folded_tags", Text, nullable=False),
    Column("folded_text", Text, nullable=False),
    Index("ix_questions_created_at", "created_at", "id"),
    info={"kind": "questions"},
)

# Append-only, since judgments and interviews point at a version.
question_versions = Table(
    "question_versions",
    metadata,
    Column("question_id", Uuid, ForeignKey("questions.id"), primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("item", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    info={"kind": "questions"},
)
