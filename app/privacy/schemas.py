from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field

from app.calibration.labels.schemas import Label
from app.comparisons.schemas import ComparisonPart
from app.interviews.schemas import InterviewReport
from app.judgments.schemas import JudgmentAudit


class Erasure(BaseModel):
    erased: dict[str, int] = Field(
        description='How many of each kind were erased just now, such as `{"judgments": 3, "interviews": 1}`.'
    )


class ExportedJudgment(JudgmentAudit):
    labels: list[Label] = Field(description="What people made of it, with their notes.")


class HeldRecord(BaseModel):
    """One stored row."""

    kind: str
    subject_id: UUID = Field(description="The judgment, interview or the like that it belongs to.")
    fields: dict[str, Any]


class CandidateExport(BaseModel):
    """All that is held on one candidate, and none of any other candidate's words."""

    candidate_id: str
    exported_at: datetime
    interviews: list[InterviewReport]
    judgments: list[ExportedJudgment]
    comparisons: list[ComparisonPart]
    records: list[HeldRecord] = Field(
        description="Whatever else is stored about them, such as cached replies."
    )
