from sqlalchemy import JSON, Column, Double, ForeignKey, Index, Integer, String, Text, Uuid

from app.db.base import content, facts, subjects

judgments = subjects(
    "judgments",
    Column("policy", String(64), nullable=False),
    Column("given_type", String(8)),
    Column("regrade_of", Uuid, ForeignKey("judgments.id")),
    Column("idempotency_hash", String(64), unique=True),
    Index("ix_judgments_created_at", "created_at", "id"),
    Index("ix_judgments_status", "status", "created_at", "id"),
)

# The version of a bank question that a judgment was made by.
judgment_questions = facts(
    "judgment_questions",
    Column("judgment_id", Uuid, ForeignKey("judgments.id"), primary_key=True),
    Column("question_id", Uuid, nullable=False, index=True),
    Column("question_version", Integer, nullable=False),
)

judgment_contents = content(
    "judgment_contents",
    Column("submission", JSON, nullable=False),
    Column("metadata", JSON, nullable=False),
    Column("candidate_id", Text, index=True),
    Column("interview_id", Text, index=True),
)

# A verdict is stored in two halves: its `figures` here, and its `words` in `result_contents`.
results = facts(
    "results",
    Column("judgment_id", Uuid, ForeignKey("judgments.id"), primary_key=True),
    Column("type", String(8), nullable=False),
    Column("type_source", String(16), nullable=False),
    Column("required_count", Integer),
    Column("language", String(8), nullable=False),
    Column("score", Double, nullable=False),
    Column("max_score", Double, nullable=False),
    Column("percent", Double, nullable=False),
    Column("figures", JSON, nullable=False),
)

result_flags = facts(
    "result_flags",
    Column("flag", String(32), primary_key=True),
    Column("judgment_id", Uuid, ForeignKey("judgments.id"), primary_key=True),
)

result_contents = content(
    "result_contents",
    Column("words", JSON, nullable=False),
    Column("rubric", JSON, nullable=False),
)
