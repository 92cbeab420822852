from sqlalchemy import Column, Integer, String, Table, Text, Uuid

from app.db.base import Moment, metadata

# A revoked key keeps its row: a database that has ever had a key is never open again.
api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("role", String(16), nullable=False),
    Column("secret_hash", String(64), nullable=False, unique=True),
    Column("per_minute", Integer),
    Column("created_at", Moment, nullable=False),
    Column("revoked_at", Moment),
    info={"kind": "operator"},
)

interview_tokens = Table(
    "interview_tokens",
    metadata,
    Column("interview_id", Uuid, primary_key=True),
    Column("secret_hash", String(64), nullable=False, unique=True),
    Column("expires_at", Moment, nullable=False),
    info={"kind": "operator"},
)

# One row for each key or interview: the requests of its current minute.
request_counts = Table(
    "request_counts",
    metadata,
    Column("caller_id", Uuid, primary_key=True),
    Column("ends_at", Moment, nullable=False),
    Column("requests", Integer, nullable=False),
    info={"kind": "operator"},
)
