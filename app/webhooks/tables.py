from sqlalchemy import Column, String, Uuid

from app.db.base import Moment, facts

deliveries = facts(
    "deliveries",
    Column("id", Uuid, primary_key=True),
    Column("status", String(16), nullable=False, index=True),
    Column("event", String(32), nullable=False),
    Column("about_id", Uuid, nullable=False),
    Column("created_at", Moment, nullable=False),
)
