"""What is to be compared, and how."""

import unicodedata
from typing import Literal

from app.judging.language import language_of, question_language
from app.judging.question import Frozen, Language, Question
from app.judging.quotes import has_content

Strategy = Literal["crowd", "vanilla", "majority", "aggregate", "criteria", "long_prompt", "eval_plan"]
Selection = Literal["criticizing", "praising", "balanced", "random"]
Mode = Literal["ranking", "knockout"]

MAX_ANSWERS = 16
MAX_CROWD = 64
MAX_K = 64
DEFAULT_N = 16
DEFAULT_K = 16
USES_K: tuple[Strategy, ...] = ("crowd", "majority", "aggregate")


class Contest(Frozen):
    """Answers to one question, and the terms on which they meet."""

    question: Question
    answers: tuple[str, ...]
    criteria: tuple[str, ...] = ()
    strategy: Strategy = "crowd"
    mode: Mode = "ranking"
    n: int = DEFAULT_N
    k: int = DEFAULT_K
    selection: Selection = "criticizing"
    crowd: tuple[str, ...] = ()
    crowd_models: tuple[str, ...] = ()
    language: Language | None = None
    transcript: bool = False

    @property
    def applied_strategy(self) -> Strategy:
        return "vanilla" if self.strategy in USES_K and not self.k else self.strategy

    def written_in(self) -> Language:
        """The language of the prompts and the reasoning."""
        return self.language or language_of("\n".join(self.answers), question_language(self.question.text))

    def firsts(self) -> list[int]:
        """For each answer, the index of the first that is the same. All empty answers are the same."""
        texts = ["" if is_empty(answer) else answer.strip() for answer in self.answers]
        return [texts.index(text) for text in texts]

    def entrants(self) -> list[int]:
        """The answers that a model has to read: those that are neither empty nor a repeat."""
        return [i for i in sorted(set(self.firsts())) if not is_empty(self.answers[i])]

    def crowd_to_write(self) -> int:
        """Two answers have no others to be their crowd, so unless one is supplied it is generated."""
        needed = self.applied_strategy == "crowd" and len(self.entrants()) == 2 and not self.crowd
        return self.n if needed else 0

    def question_work(self) -> int:
        """The calls that are made once for the question: the crowd answers, or the plan."""
        return 1 if self.strategy == "eval_plan" else self.crowd_to_write()

    def parameters(self) -> dict[str, int | str | None]:
        """Each is None where it has no bearing on this contest."""
        strategy = self.applied_strategy
        return {
            "n": self.crowd_to_write() or None,
            "k": self.k if strategy in USES_K else None,
            "selection": self.selection if strategy == "crowd" else None,
        }


def is_empty(answer: str) -> bool:
    """Whether there is only space and punctuation. A tick or an emoji can be the answer to a task."""
    return not has_content(answer) and all(unicodedata.category(char) != "So" for char in answer)
