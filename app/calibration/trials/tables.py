from sqlalchemy import JSON, Column, Double, ForeignKey, Index, Integer, String, Uuid

from app.db.base import content, facts, subjects

trials = subjects(
    "trials",
    Column("kind", String(16), nullable=False),
    Column("policy", String(64), nullable=False),
    Column("judge_version", String(64), nullable=False),
    # The bank's ids of the questions that a golden set passed over for want of a reference.
    Column("skipped", JSON, nullable=False),
    Index("ix_trials_created_at", "created_at", "id"),
)

# One judging of a stored answer, with which it is erased, or of a bank question's reference.
repeats = subjects(
    "repeats",
    Column("trial_id", Uuid, ForeignKey("trials.id"), nullable=False, index=True),
    Column("position", Integer, nullable=False),
    Column("judgment_id", Uuid, ForeignKey("judgments.id"), index=True),
    Column("question_id", Uuid),
)

# Only where there is no judgment to read it from.
repeat_submissions = content("repeat_submissions", Column("submission", JSON, nullable=False))

repeat_results = facts(
    "repeat_results",
    Column("repeat_id", Uuid, ForeignKey("repeats.id"), primary_key=True),
    Column("judge_version", String(64), nullable=False),
    Column("type", String(8), nullable=False),
    Column("language", String(8), nullable=False),
    Column("score", Double, nullable=False),
    Column("percent", Double, nullable=False),
    Column("figures", JSON, nullable=False),
)

repeat_verdicts = content("repeat_verdicts", Column("verdict", JSON, nullable=False))
