"""The cosine of answer and reference. It tells the topic, and not whether the answer is right."""

import math
from collections.abc import Sequence
from typing import Literal

from app.errors import JudgeError
from app.judging.phrases import join, say
from app.judging.question import Language
from app.judging.verdict import Calculation, Verdict, percent_of

Band = Literal["related", "partly_related", "off_topic"]


def cosine(left: Sequence[float], right: Sequence[float]) -> float:
    lengths = math.hypot(*left) * math.hypot(*right)
    if len(left) != len(right) or not lengths:
        raise JudgeError("invalid_reply", "The embeddings differ in size, or are all zero.", retryable=False)
    return sum(a * b for a, b in zip(left, right, strict=True)) / lengths


def band(similarity: float | None) -> Band | None:
    if similarity is None:
        return None
    return "related" if similarity > 0.8 else "partly_related" if similarity >= 0.5 else "off_topic"


def blend(verdict: Verdict, weight: float, language: Language) -> Verdict:
    """Give `weight` of the score to similarity. A negative cosine counts as none."""
    similarity = verdict.signals.get("similarity")
    if not weight or similarity is None:
        return verdict
    low, top, before = verdict.min_score, verdict.max_score, verdict.calculation
    score = (1 - weight) * verdict.score + weight * (low + max(0, similarity) * (top - low))
    calculation = Calculation(
        formula=f"(1 - embedding_weight) * ({before.formula}) "
        "+ embedding_weight * (min_score + max(0, similarity) * (max_score - min_score))",
        values=before.values | {"embedding_weight": weight, "similarity": similarity},
        basis=before.basis,
    )
    return verdict.model_copy(
        update={
            "score": round(score, 4),
            "percent": percent_of(score, top, low),
            "calculation": calculation,
            "reasoning": join(
                language, verdict.reasoning, say(language, "blend", share=weight, cosine=similarity)
            ),
        }
    )
