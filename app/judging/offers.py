"""A policy as this installation can offer it: its panel, its version, and what stands in its way."""

from collections.abc import Collection

from app.errors import InvalidError
from app.judging import signals
from app.judging.once import Once, digest
from app.judging.panel import Roster
from app.judging.policy import Policy
from app.judging.question import Question, QuestionType, Signal
from app.judging.rubrics import plain_route
from app.judging.verdict import JudgeInfo

_NEEDS_LLM = "needs a language model; set JUDGE_LLM_MODEL"
_NEEDS_EMBEDDER = "needs an embedder; set JUDGE_EMBEDDING_MODEL"


class Offer:
    def __init__(self, name: str, policy: Policy, roster: Roster, once: Once) -> None:
        self.name, self.policy = name, policy
        self.panel = roster.panel(once, policy.models, policy.samples, policy.temperature, policy.prompts)
        self._embedder = roster.embedder
        self._is_local = self.panel.lead.kind == "local"
        self.obstacle = self._obstacle()
        """Why this installation cannot run it, or None."""
        self.identity = self._identity()

    @property
    def calls(self) -> int:
        """Chat calls for one answer to a question that has been seen."""
        return self.policy.calls + sum(signals.CALLS[name] for name in set(self.policy.signals))

    def check_installation(self, wanted: Collection[Signal] = ()) -> None:
        if obstacle := self.obstacle or self._obstacle_to(wanted):
            raise InvalidError(
                f"The policy `{self.name}` cannot run here: {obstacle}.", code="policy_unavailable"
            )

    def check(self, question: Question, wanted: Collection[Signal] = ()) -> None:
        """Refuse what cannot be judged, as far as that can be told with no model call."""
        self.check_installation(wanted)
        if self._is_local and not (question.reference or question.key_points):
            raise InvalidError(
                "The local judge needs `reference_answer` or `key_points`. "
                "Configure a language model to judge from the question alone.",
                code="reference_required",
            )
        if objection := self.policy.objection(question):
            raise InvalidError(f"The policy `{self.name}` {objection}.", code="policy_unsuitable")
        route = plain_route(question)
        if unsuitable := self.unsuitable_for(question.type or (route.type if route else None)):
            raise InvalidError(unsuitable, code="policy_unsuitable")

    def unsuitable_for(self, kind: QuestionType | None) -> str | None:
        reason = self.policy.unsuitable.get(kind) if kind else None
        return reason and f"The policy `{self.name}` cannot judge {kind} questions: {reason}."

    def _obstacle(self) -> str | None:
        if self._is_local and self.policy.needs_llm:
            return f"it {_NEEDS_LLM}"
        if self._is_local and self.policy.samples > 1:
            return f"the local judge always says the same, so sampling {_NEEDS_LLM}"
        if self.policy.needs_similarity and not self._embedder:
            return f"it {_NEEDS_EMBEDDER}"
        return self._obstacle_to(self.policy.signals)

    def _obstacle_to(self, wanted: Collection[Signal]) -> str | None:
        if wanted and self._is_local:
            return f"the signal `{min(wanted)}` {_NEEDS_LLM}"
        if "answer_relevancy" in wanted and not self._embedder:
            return f"the signal `answer_relevancy` {_NEEDS_EMBEDDER}"
        return None

    def _identity(self) -> JudgeInfo:
        policy, judges = self.policy, self.panel.judges
        steps = (*policy.steps, *(signals.STEPS if policy.signals else ()))
        version = digest(
            self.name,
            type(policy).__name__,
            # Defaults are left out, so that a release which adds a choice keeps the versions as they are.
            policy.model_dump(
                mode="json", exclude={"description", "models", "prompts"}, exclude_defaults=True
            ),
            [judge.fingerprint for judge in judges]
            + [llm.chat.fingerprint for llm in self.panel.configured.values() if policy.asks_every_model],
            None if self._is_local else self.panel.llm.prompts.fingerprint(*steps),
            self._embedder and self._embedder.model,
        )
        model = ", ".join(dict.fromkeys(judge.model for judge in judges))
        return JudgeInfo(kind=self.panel.lead.kind, model=model, version=version[:16])
