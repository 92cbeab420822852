"""The figures from which a key point's credit is worked out."""

from collections import Counter
from collections.abc import Iterable
from math import log

import numpy as np

from app.judging.language import question_language
from app.local.passages import Text
from app.local.reading import Match, Plan, Relations
from app.local.sentences import size
from app.local.terms import denies, is_han, verdict
from app.local.vectors import Floats, direction, unit

Figures = dict[str, float]


def _odds(probability: float) -> float:
    return log((probability + 0.002) / (1.002 - probability)) / 6


def _share(wanted: Iterable[str], found: frozenset[str], asked: frozenset[str]) -> float:
    """The share of the terms that were found. One that the question gives away counts for little."""
    weights = {term: 0.1 if term in asked else 1.0 for term in wanted}
    return sum(weight for term, weight in weights.items() if term in found) / (sum(weights.values()) or 1)


def _letters(terms: frozenset[str]) -> frozenset[str]:
    """Single Chinese characters and the starts of words, which survive rewording and misspelling."""
    return frozenset(part for term in terms for part in (term if is_han(term) else [term[:4]]))


def _tokens(text: Text, chosen: Iterable[int] | None = None) -> Floats:
    parts = text.encoded if chosen is None else [text.encoded[at] for at in chosen]
    return unit(np.concatenate([part.tokens if len(part.tokens) else part.total[None] for part in parts]))


def _soft(wanted: Floats, found: Floats, asked: Floats) -> tuple[float, float, float]:
    """How near each token comes to one that was found, the more so the less the question has it."""
    near, given = (wanted @ found.T).max(1), (wanted @ asked.T).max(1)
    new = np.maximum(1 - given, 0.02) ** 2
    return (
        float(near @ new / new.sum()),
        float(np.maximum(near - given, 0).mean() / max(1 - given.mean(), 0.05)),
        float(np.quantile(near, 0.2)),
    )


def of_answer(plan: Plan, relations: Relations) -> Figures:
    answer, question, reference = plan.answer, plan.sheet.question, plan.sheet.reference
    asked, backward = question.all_terms, relations[plan.backward]
    said, expected = verdict(answer.whole), verdict(reference.whole)
    own, given, wanted = _tokens(answer), _tokens(question), _tokens(reference)
    rec, pre = _soft(wanted, own, given), _soft(own, wanted, given)
    new = answer.all_terms - asked
    return {
        "similarity": float(answer.vector @ reference.vector),
        "question_similarity": float(answer.vector @ question.vector),
        "qr_similarity": float(reference.vector @ question.vector),
        "overlap": _share(reference.all_terms, answer.all_terms, asked),
        "precision": _share(answer.all_terms, reference.all_terms, asked),
        "shared": log(1 + len(new & reference.all_terms)) / 3,
        "soft_recall": rec[0],
        "soft_gain": rec[1],
        "soft_precision": pre[0],
        "soft_pgain": pre[1],
        "borne_out": _odds(backward.entailment),
        "belied": _odds(backward.contradiction),
        "novelty": len(new) / (len(answer.all_terms) or 1),
        "echo": len(answer.all_terms & asked) / (len(asked) or 1),
        "length": min(log(1 + size(answer.whole)), 5.5) / 5,
        "brevity": max(-3.0, min(0.0, log((1 + size(answer.whole)) / (1 + size(reference.whole))))) / 3,
        "agrees": float(expected is not None and said == expected),
        "disagrees": float(None not in (said, expected) and said != expected),
        "translated": float(
            question_language(answer.whole) != question_language(reference.whole) and size(answer.whole) > 12
        ),
        "points": log(len(plan.matches)) / 3,
    }


def of_point(plan: Plan, match: Match, relations: Relations) -> Figures:
    answer, point, question = plan.answer, match.point, plan.sheet.question
    asked, best = question.all_terms, match.window[0]
    sentence, window = relations[match.by_sentence], relations[match.by_window]
    near = frozenset[str]().union(*(answer.terms[at] for at in match.window))
    counts = Counter(term for other in plan.sheet.points for term in other.all_terms)
    common = asked | {term for term, count in counts.items() if count > 1}
    cosine = float(answer.vectors[best] @ point.vector)
    rival = max((float(answer.vectors[best] @ other.vector) for other in plan.sheet.points), default=0.0)
    soft = _soft(_tokens(point), _tokens(answer, match.window), _tokens(question))
    return {
        "entailed_sentence": _odds(sentence.entailment),
        "entailed_window": _odds(window.entailment),
        "entailed": max(sentence.entailment, window.entailment),
        "contradicted_sentence": _odds(sentence.contradiction),
        "contradicted_window": _odds(window.contradiction),
        "contradicted": min(sentence.contradiction, window.contradiction),
        "cosine": cosine,
        "cosine_window": float(direction([answer.encoded[at] for at in match.window]) @ point.vector),
        "given": float(question.vector @ point.vector),
        "outdone": rival - cosine,
        "terms": _share(point.all_terms, near, asked),
        "own_terms": _share(point.all_terms, answer.all_terms, common),
        "letters": _share(_letters(point.all_terms), _letters(near), _letters(common)),
        "tokens": soft[0],
        "tokens_gain": soft[1],
        "tokens_low": soft[2],
        "denial": float(denies(point.whole) != denies(answer.sentences[best])),
        "size": min(log(1 + size(point.whole)), 4.5) / 4,
    }
