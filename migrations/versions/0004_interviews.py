"""Keys and interviews."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _access()


def _access() -> None:
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.String(16), nullable=False),
        sa.Column("secret_hash", sa.String(64), nullable=False),
        sa.Column("per_minute", sa.Integer),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("revoked_at", MOMENT),
        sa.UniqueConstraint("name", name="uq_api_keys_name"),
        sa.UniqueConstraint("secret_hash", name="uq_api_keys_secret_hash"),
    )
    op.create_table(
        "interview_tokens",
        sa.Column("interview_id", sa.Uuid, primary_key=True),
        sa.Column("secret_hash", sa.String(64), nullable=False),
        sa.Column("expires_at", MOMENT, nullable=False),
        sa.UniqueConstraint("secret_hash", name="uq_interview_tokens_secret_hash"),
    )
    op.create_table(
        "request_counts",
        sa.Column("caller_id", sa.Uuid, primary_key=True),
        sa.Column("ends_at", MOMENT, nullable=False),
        sa.Column("requests", sa.Integer, nullable=False),
    )
