"""Crowd judgments: making them, selecting among them, and taking their outcome out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from app.comparing.asking import Sitting, each_or_failure
from app.comparing.outcomes import gives_outcome_away, without_outcome
from app.errors import JudgeError
from app.judging.once import digest
from app.judging.replies import Words
from app.providers.failures import UnusableReplyError
from app.providers.structured import Reply

CRITIQUE_STEPS = ("crowd_judgment", "outcome_removal")


class CrowdReply(Reply):
    analysis: Words
    winner: Literal["X", "Y", "tie"]


class Rewrite(Reply):
    analysis: Words


@dataclass(frozen=True)
class CrowdJudgment:
    """On the answers `x` and `y`. The crowd's answers are numbered on from the contest's."""

    x: int
    y: int
    reply: CrowdReply

    def went(self, answer: int) -> Literal["won", "lost", "tied"]:
        if self.reply.winner == "tie":
            return "tied"
        return "won" if (self.reply.winner == "X") == (answer == self.x) else "lost"


@dataclass(frozen=True)
class Note:
    """A crowd judgment with no outcome in it."""

    label: Literal["X", "Y"]
    """What the text calls the answer that this is a note on."""
    text: str


class Critiques:
    """Each crowd judgment is made once and rewritten at most once, however many verdicts it informs."""

    def __init__(self, sitting: Sitting, crowd: Sequence[str | JudgeError]) -> None:
        self._sitting = sitting
        self._failures = [answer for answer in crowd if isinstance(answer, JudgeError)]
        self.crowd = [answer for answer in crowd if isinstance(answer, str)]
        self._texts = [*sitting.contest.answers, *self.crowd]
        self._judgments: list[CrowdJudgment] = []
        self._cleaned: dict[CrowdJudgment, str | None] = {}

    def counts(self) -> dict[str, int]:
        used = [judgment for judgment, text in self._cleaned.items() if text]
        return {
            "judgments": len(self._judgments),
            "used": len(used),
            "rewritten": sum(gives_outcome_away(judgment.reply.analysis) for judgment in used),
            "failed": len(self._failures),
        }

    async def judge(self, entrants: Sequence[int]) -> None:
        """Set each entrant against the crowd and, if there are more than two, against each other.

        Places alternate, so that a judge's liking for one place favours nobody. If no judgment at all can
        be had, the failure is raised: what remained would be another strategy.
        """
        crowd = range(len(self._sitting.contest.answers), len(self._texts))
        meetings = [
            (other, one) if seat % 2 else (one, other) for seat, other in enumerate(crowd) for one in entrants
        ]
        if len(entrants) > 2:
            seated = combinations(enumerate(entrants), 2)
            meetings += [(one, other) if (i + j) % 2 else (other, one) for (i, one), (j, other) in seated]
        for made in await each_or_failure(self._judge(x, y) for x, y in meetings):
            if isinstance(made, JudgeError):
                self._failures.append(made)
            else:
                self._judgments.append(made)
        if not self._judgments:
            raise min(self._failures, key=lambda failure: failure.retryable)

    async def notes(self, sides: Iterable[tuple[int, int | None]], most: int) -> list[list[Note]]:
        """For each (answer, opponent), up to `most` notes on the answer that do not involve the opponent."""
        chosen = [(answer, self._select(answer, opponent, most)) for answer, opponent in sides]
        new = list(dict.fromkeys(j for _, some in chosen for j in some if j not in self._cleaned))
        for judgment, cleaned in zip(new, await each_or_failure(map(self._clean, new)), strict=True):
            if isinstance(cleaned, JudgeError):
                self._failures.append(cleaned)
            self._cleaned[judgment] = cleaned if isinstance(cleaned, str) else None
        return [
            [Note("X" if j.x == answer else "Y", text) for j in some if (text := self._cleaned[j])]
            for answer, some in chosen
        ]

    async def _judge(self, x: int, y: int) -> CrowdJudgment:
        sitting = self._sitting
        prompt = sitting.prompt(
            "crowd_judgment", [("answer-x", self._texts[x]), ("answer-y", self._texts[y])]
        )
        return CrowdJudgment(x, y, await sitting.llm.ask(prompt, CrowdReply, sitting.trail))

    def _select(self, answer: int, opponent: int | None, most: int) -> list[CrowdJudgment]:
        own = [j for j in self._judgments if answer in (j.x, j.y) and opponent not in (j.x, j.y)]
        lost, won = ([j for j in own if j.went(answer) == way] for way in ("lost", "won"))
        match self._sitting.contest.selection:
            case "criticizing":
                return lost[:most]
            case "praising":
                return won[:most]
            case "balanced":
                return lost[: most - most // 2] + won[: most // 2]
            case "random":
                # Drawn by a hash, so that the same comparison makes the same draw.
                return sorted(own, key=lambda j: digest(self._texts[j.x], self._texts[j.y]))[:most]

    async def _clean(self, judgment: CrowdJudgment) -> str:
        analysis, sitting = judgment.reply.analysis, self._sitting
        if not gives_outcome_away(analysis):
            return analysis
        prompt = sitting.llm.prompt("outcome_removal", sitting.language, analysis=analysis)
        return await sitting.llm.ask_with(prompt, Rewrite, lambda reply, _: _checked(reply), sitting.trail)


def _checked(rewrite: Rewrite) -> str:
    if text := without_outcome(rewrite.analysis):
        return text
    raise UnusableReplyError("it still says which answer is better")
