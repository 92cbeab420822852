from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, String, Text, Uuid

from app.db.base import content, facts, subjects

interviews = subjects(
    "interviews",
    Column("mode", String(16), nullable=False),
    Column("policy", String(64), nullable=False),
    Column("language", String(8)),
    Column("follow_ups", Boolean, nullable=False),
    Column("question_count", Integer, nullable=False),
    Index("ix_interviews_created_at", "created_at", "id"),
)

interview_contents = content(
    "interview_contents",
    Column("candidate_id", Text, index=True),
    Column("metadata", JSON, nullable=False),
)

# The versions are fixed when the interview is made, so an edit to the bank does not change it midway.
interview_questions = facts(
    "interview_questions",
    Column("interview_id", Uuid, ForeignKey("interviews.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("question_id", Uuid, nullable=False),
    Column("question_version", Integer, nullable=False),
)

# A follow-up that the candidate passed over has no judgment.
interview_answers = facts(
    "interview_answers",
    Column("interview_id", Uuid, ForeignKey("interviews.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("follow_up", Boolean, primary_key=True),
    Column("judgment_id", Uuid, ForeignKey("judgments.id")),
)

# The subject is the first answer's judgment. No text means that no follow-up is needed.
follow_ups = content(
    "follow_ups",
    Column("text", Text),
    Column("source", String(16)),
)
