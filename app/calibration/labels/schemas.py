from datetime import datetime
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, BaseModel, Field, StrictBool, model_validator

from app.web.fields import Name, RequestModel, Text, not_blank

Picked = Literal["random", "doubtful"]
Rater = Annotated[Name, AfterValidator(not_blank), AfterValidator(str.strip)]

_MAX_MARKS = 200


class LabelRequest(RequestModel):
    """One person's score. It takes the place of that rater's earlier one, which stays in the history."""

    rater: Rater
    percent: float | None = Field(None, ge=0, le=100, strict=True)
    score: float | None = Field(None, strict=True, description="On the judgment's own scale.")
    point_hits: list[StrictBool | None] | None = Field(
        None, max_length=_MAX_MARKS, description="One for each key point, in order. Null leaves one unmarked."
    )
    note: Text | None = None
    override: StrictBool = Field(False, description="Count this score in place of the judge's in reports.")
    picked: Picked = Field(
        "random",
        description="`doubtful` if the answer was chosen because its score looked wrong. "
        "Such labels help a fit, but set neither its intervals nor the headline agreement.",
    )

    @model_validator(mode="after")
    def _one_figure(self) -> Self:
        if (self.percent is None) == (self.score is None):
            raise ValueError("Give `percent` or `score`, and not both")
        return self


class Label(BaseModel):
    id: UUID
    judgment_id: UUID
    rater: str
    percent: float
    point_hits: list[bool | None] | None
    note: str | None
    override: bool
    picked: Picked
    current: bool = Field(description="False once the same rater has labelled the judgment again.")
    entered_by: str | None = Field(description="The name of the key that sent it.")
    created_at: datetime


class LabelImportOptions(RequestModel):
    rater: Rater | None = Field(None, description="For the rows that name none.")
    encoding: Name | None = Field(None, description="If not UTF-8, UTF-16 or GBK.")
    column: list[Name] = Field(
        [], max_length=50, description="`COLUMN=FIELD`, or `COLUMN=` to leave one out."
    )


class LabelImport(BaseModel):
    imported: int
    unchanged: int = Field(description="Rows that say what their rater's current label says.")
    unscored: int = Field(description="Rows with no score yet, which were passed over.")
    notes: list[str]
