"""The job queue, webhook deliveries, and providers' limits as all processes share them."""

from pathlib import Path

import sqlalchemy as sa
from alembic import op

from app.db.guards import append_only

revision = "0008"
down_revision = "0007"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _queue()
    op.create_table(
        "deliveries",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("status", sa.String(16), nullable=False, index=True),
        sa.Column("event", sa.String(32), nullable=False),
        sa.Column("about_id", sa.Uuid, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
    )
    append_only("deliveries", fixed=("id", "event", "about_id", "created_at"))
    op.create_table(
        "provider_turns",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("account", sa.String(32), nullable=False),
        sa.Column("tokens", sa.BigInteger, nullable=False),
        sa.Column("at", MOMENT, nullable=False),
    )
    op.create_index("ix_provider_turns_account", "provider_turns", ["account", "at"])
    op.create_table(
        "provider_pauses",
        sa.Column("provider", sa.String(32), primary_key=True),
        sa.Column("until", MOMENT, nullable=False),
    )


def _queue() -> None:
    op.create_table(
        "leased_jobs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("subject_id", sa.Uuid, nullable=False, index=True),
        sa.Column("lane", sa.String(32), nullable=False),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("due", MOMENT, nullable=False),
        sa.Column("holder", sa.Uuid),
        sa.Column("held_until", MOMENT),
    )
    op.create_index("ix_leased_jobs_holder", "leased_jobs", ["holder", "lane", "due"])
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        schema = Path(__file__).with_name("0008_procrastinate.sql").read_text(encoding="utf-8")
        connection.exec_driver_sql(schema, execution_options={"no_parameters": True})
