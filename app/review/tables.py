from sqlalchemy import Column, String, Table, Text

from app.db.base import Moment, metadata

review_sessions = Table(
    "review_sessions",
    metadata,
    Column("secret_hash", String(64), primary_key=True),
    Column("caller_id", String(64), nullable=False),
    Column("rater", Text, nullable=False),
    Column("expires_at", Moment, nullable=False),
    info={"kind": "operator"},
)
