from sqlalchemy import JSON, Column, Double, ForeignKey, Index, Integer, String, Uuid

from app.db.base import Moment, content, facts, subjects

calibrations = subjects(
    "calibrations",
    Column("policy", String(64), nullable=False),
    Column("judge_version", String(64), nullable=False),
    Column("review_width", Double, nullable=False),
    Index("ix_calibrations_created_at", "created_at", "id"),
)

# `model` and `validation` are numbers under the names of signals.
calibration_results = facts(
    "calibration_results",
    Column("calibration_id", Uuid, ForeignKey("calibrations.id"), primary_key=True),
    Column("labels", Integer),
    Column("method", String(16)),
    Column("model", JSON(none_as_null=True)),
    Column("validation", JSON(none_as_null=True)),
    Column("failure_code", String(64)),
    Column("finished_at", Moment, nullable=False),
)

# One row for each label of a fit. The subject is the labelled judgment, so erasing it takes the example away.
calibration_examples = content(
    "calibration_examples",
    Column("calibration_id", Uuid, ForeignKey("calibrations.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    # Both are null unless the model reads the example when it is applied.
    Column("question", String(16)),
    Column("example", JSON(none_as_null=True)),
    Index("ix_calibration_examples_question", "calibration_id", "question"),
)

# Which calibration is active follows from these events, in order.
calibration_events = facts(
    "calibration_events",
    Column("number", Integer, primary_key=True),
    Column("calibration_id", Uuid, ForeignKey("calibrations.id"), nullable=False),
    Column("event", String(16), nullable=False),
    Column("created_at", Moment, nullable=False),
)
