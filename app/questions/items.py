"""A bank item in the one form that is stored, whether it came from a request or from any kind of file."""

import hashlib
import unicodedata
from typing import Any

from app.judging.question import Frozen, KeyPoint, Pitfall, Question, QuestionType


class Item(Frozen):
    """One version's content. Its JSON is stored, and is what an export holds."""

    id: str | None = None
    """The user's own."""
    topic: str | None = None
    difficulty: str | None = None
    tags: tuple[str, ...] = ()
    type: QuestionType | None = None
    required_count: int | None = None
    question: str
    reference_answer: str | None = None
    key_points: tuple[KeyPoint, ...] = ()
    pitfalls: tuple[Pitfall, ...] = ()

    def to_judge_by(self) -> Question:
        return Question(
            text=self.question,
            reference=self.reference_answer,
            key_points=self.key_points,
            type=self.type,
            required_count=self.required_count,
            pitfalls=self.pitfalls,
        )

    def metadata(self) -> dict[str, Any]:
        return self.model_dump(
            mode="json", include={"id", "topic", "difficulty", "tags"}, exclude_defaults=True
        )

    def item_hash(self) -> str:
        """Of all but the id. Defaults are left out, so a field added later changes no hash."""
        return _hash(self.model_dump_json(exclude={"id"}, exclude_defaults=True))

    def wording_hash(self) -> str:
        """What a row with no id is known by: its topic and its question."""
        return _hash(f"{folded(self.topic or '')}\n{' '.join(self.question.split())}")


def folded(text: str) -> str:
    """Text as it is searched: letter case, character width and spacing make no difference."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def tidy(text: str) -> str:
    """Text without what differs between one editor's file and another's."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
