from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, String, Text, Uuid

from app.db.base import Moment, content, facts

labels = facts(
    "labels",
    Column("id", Uuid, primary_key=True),
    Column("judgment_id", Uuid, ForeignKey("judgments.id"), nullable=False, index=True),
    Column("percent", Double, nullable=False),
    Column("point_hits", JSON(none_as_null=True)),
    Column("override", Boolean, nullable=False),
    Column("picked", String(16), nullable=False),
    Column("created_at", Moment, nullable=False),
)

# The subject is the judgment, since a note may quote its answer.
label_contents = content(
    "label_contents",
    Column("label_id", Uuid, ForeignKey("labels.id"), primary_key=True),
    Column("rater", Text, nullable=False),
    Column("note", Text),
    Column("entered_by", Text),
)
