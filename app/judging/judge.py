"""The protocol that the LLM judge and the local judge share.

A judge gives findings and never a score. Its quotations are claims, which `scoring` checks.
"""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from app.judging.question import Case, Pitfall, Question, Route
from app.providers.trail import Trail

JudgeKind = Literal["llm", "local", "rule"]


@dataclass(frozen=True)
class Finding:
    """How far the answer expresses one key point, or gives one valid item that is not listed."""

    point: str
    credit: float
    """From 0 to 1."""
    quote: str
    """The words of the answer that earn the credit; empty when there is none."""
    reason: str
    disputed: bool = False
    """The candidate is right and the reference is wrong."""


@dataclass(frozen=True)
class Mistake:
    """A wrong statement in the answer."""

    quote: str
    reason: str
    disputed: bool = False
    """It contradicts the reference, but the reference is what is wrong."""
    pitfall: Pitfall | None = None
    """The listed misconception that it is, if any."""


@dataclass(frozen=True)
class Depth:
    """How far the answer says why as well as what."""

    level: float
    """From 0 to 1."""
    quote: str
    reason: str


@dataclass(frozen=True)
class Advice:
    """At most one sentence to the candidate on each quality. Feedback is put together from these."""

    coverage: str = ""
    correctness: str = ""
    depth: str = ""


@dataclass(frozen=True)
class Findings:
    """All that a judge has to say on one answer."""

    points: tuple[Finding, ...]
    """Exactly one for each key point, in the rubric's order."""
    unlisted: tuple[Finding, ...] = ()
    """On an open question, the items that match no key point."""
    mistakes: tuple[Mistake, ...] | None = None
    """None when correctness was not judged."""
    depth: Depth | None = None
    advice: Advice = Advice()
    remarks: str = ""
    """The judge's own account of the answer's correctness."""
    needs_review: bool = False
    signals: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Scope:
    """What a policy wants examined besides coverage. A judge leaves out what it cannot assess."""

    correctness: bool = True
    depth: bool = True
    one_call: bool = False
    """Coverage and correctness in one call, which is cheaper and less consistent. There is no depth."""


class Judge(Protocol):
    """Reads questions and answers. Every model call goes on the `trail`; a failure is a `JudgeError`."""

    @property
    def kind(self) -> JudgeKind: ...

    @property
    def model(self) -> str:
        """The model's name, for people."""

    @property
    def fingerprint(self) -> str:
        """Text that changes whenever the findings could: models, prompts, parameters."""

    @property
    def ready(self) -> bool:
        """Whether all that runs in this process is loaded. Never calls a provider."""

    async def load(self) -> None:
        """Load what runs in this process. Calls made before it ends wait for it."""

    async def aclose(self) -> None: ...

    async def route(self, question: Question, trail: Trail) -> Route:
        """Decide between fact and open, where the wording alone does not."""

    async def derive_points(self, question: Question, route: Route, trail: Trail) -> list[str]:
        """Write 1 to `MAX_POINTS` key points, from the reference if there is one."""

    async def examine(self, case: Case, scope: Scope, trail: Trail) -> Findings: ...
