"""Labels and calibrations."""

import sqlalchemy as sa
from alembic import op

from app.db.guards import append_only

revision = "0005"
down_revision = "0004"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _labels()


def _labels() -> None:
    op.create_table(
        "labels",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("judgment_id", sa.Uuid, sa.ForeignKey("judgments.id"), nullable=False, index=True),
        sa.Column("percent", sa.Double, nullable=False),
        sa.Column("point_hits", sa.JSON(none_as_null=True)),
        sa.Column("override", sa.Boolean, nullable=False),
        sa.Column("picked", sa.String(16), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
    )
    append_only("labels")
    op.create_table(
        "label_contents",
        sa.Column("subject_id", sa.Uuid, nullable=False, index=True),
        sa.Column("label_id", sa.Uuid, sa.ForeignKey("labels.id"), primary_key=True),
        sa.Column("rater", sa.Text, nullable=False),
        sa.Column("note", sa.Text),
        sa.Column("entered_by", sa.Text),
    )
