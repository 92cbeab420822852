from sqlalchemy import JSON, Column, ForeignKey, Index, Integer, String, Text, Uuid

from app.db.base import content, facts, subjects

comparisons = subjects(
    "comparisons",
    Column("strategy", String(16), nullable=False),
    Column("mode", String(16), nullable=False),
    Column("parameters", JSON, nullable=False),
    Column("question_id", Uuid, index=True),
    Column("question_version", Integer),
    Column("judgment_ids", JSON(none_as_null=True)),
    Column("idempotency_hash", String(64), unique=True),
    Index("ix_comparisons_created_at", "created_at", "id"),
    Index("ix_comparisons_status", "status", "created_at", "id"),
)

comparison_contents = content(
    "comparison_contents",
    Column("contest", JSON, nullable=False),
    Column("candidate_ids", JSON, nullable=False),
    Column("metadata", JSON, nullable=False),
    Column("request_hash", String(64), nullable=False),
)

# Each answer of a comparison, so that it can be found: by its candidate, or by its question and text.
comparison_answers = content(
    "comparison_answers",
    Column("id", Uuid, primary_key=True),
    Column("candidate_id", Text, index=True),
    Column("answer_hash", String(64), nullable=False, index=True),
)

# A result is stored in two halves: its `figures` here, and its `words` in `comparison_result_contents`.
comparison_results = facts(
    "comparison_results",
    Column("comparison_id", Uuid, ForeignKey("comparisons.id"), primary_key=True),
    Column("figures", JSON, nullable=False),
)

comparison_result_contents = content("comparison_result_contents", Column("words", JSON, nullable=False))
