from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, ForeignKey, Integer, String, Text, Uuid

from app.db.base import Moment, content, facts

attempts = facts(
    "attempts",
    Column("id", Uuid, primary_key=True),
    Column("subject_id", Uuid, nullable=False, index=True),
    Column("judge_kind", String(8), nullable=False),
    Column("judge_model", Text),
    Column("judge_version", String(64), nullable=False),
    Column("failure_code", String(64)),
    Column("retryable", Boolean),
    Column("call_count", Integer, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("cost", Double),
    # Calls are only ever read with their attempt, so they are a list here and not rows of their own.
    Column("calls", JSON, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("finished_at", Moment, nullable=False),
)

attempt_contents = content(
    "attempt_contents",
    Column("attempt_id", Uuid, ForeignKey("attempts.id"), primary_key=True),
    # JSON and not text, because a provider's words may hold a NUL.
    Column("failure_message", JSON(none_as_null=True)),
    Column("calls", JSON, nullable=False),
)
