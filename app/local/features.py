"""The figures from which a key point's credit is worked out. Each lies between about -1 and 1."""

from collections.abc import Iterable
from math import log
from statistics import fmean

from app.judging.language import question_language
from app.local.reading import Match, Plan, Relations
from app.local.sentences import size
from app.local.terms import denies, has_glue, verdict
from app.local.tokens import tokens_of

Figures = dict[str, float]

_LONGEST_ITEM = 8
_SHORTEST_PROSE = 12
"""Latin letters that are fewer than this may be a term or a formula in a Chinese answer."""


def of_points(plan: Plan, relations: Relations) -> tuple[Figures, list[Figures]]:
    """The figures of the answer as a whole, and those of each key point."""
    whole = _of_answer(plan, relations)
    points = [of_match(plan, match, relations, whole["translated"]) for match in plan.points]
    whole |= {
        f"best_{name}": max(point[name] for point in points) for name in ("tokens", "entailed", "cosine")
    }
    whole |= {
        "mean_entailed": fmean(point["entailed"] for point in points),
        "mean_opposed": fmean(point["opposed"] for point in points),
        "several_points": float(len(points) > 1),
        "most_opposed": max(point["opposed"] for point in points),
    }
    return whole, [point | {"lag": whole["best_tokens"] - point["tokens"]} for point in points]


def _of_answer(plan: Plan, relations: Relations) -> Figures:
    answer, question, reference = plan.answer, plan.sheet.question, plan.sheet.reference
    asked, backward, tokens = question.all_terms, relations[plan.backward], tokens_of(answer)
    said, expected, length = verdict(answer.whole), verdict(reference.whole), size(answer.whole)
    language = question_language(answer.whole)
    other_language = language != question_language(reference.whole)
    return {
        "similarity": float(answer.vector @ reference.vector),
        "question_similarity": float(answer.vector @ question.vector),
        "overlap": _share(reference.all_terms, answer.all_terms, asked),
        "precision": _share(answer.all_terms, reference.all_terms, asked),
        "recall": plan.sheet.wanted.recall(tokens),
        "gain": plan.sheet.wanted.gain(tokens),
        "borne_out": _odds(backward.entailment),
        "belied": _odds(backward.contradiction),
        "novelty": len(answer.all_terms - asked) / (len(answer.all_terms) or 1),
        "length": min(log(1 + length) / 6, 1.0),
        "fullness": max(-1.0, min(0.0, log((1 + length) / (1 + size(reference.whole))) / 3)),
        "disagrees": float(None not in (said, expected) and said != expected),
        "translated": float(other_language and (length > _SHORTEST_PROSE or language == "zh")),
    }


def of_match(plan: Plan, match: Match, relations: Relations, translated: float) -> Figures:
    answer, point, best = plan.answer, match.point.text, match.window[0]
    sentence, passage = relations[match.by_sentence], relations[match.by_passage]
    in_sentence, in_passage = tokens_of(answer, [best]), tokens_of(answer, match.window)
    cosine, tokens = float(answer.vectors[best] @ point.vector), match.point.wanted.recall(in_sentence)
    entailed = max(sentence.entailment, passage.entailment)
    contradicted = min(sentence.contradiction, passage.contradiction)
    own_terms = _share(point.all_terms, answer.all_terms, plan.sheet.common)
    is_item = size(point.whole) <= _LONGEST_ITEM and len(point.all_terms) <= 5 and not has_glue(point.whole)
    rivals = plan.sheet.points
    return {
        "entailed": entailed,
        "passage_entails": _odds(passage.entailment),
        "translation_entails": translated * entailed,
        "contradicted": contradicted,
        "opposed": contradicted * cosine,
        "sentence_contradicts": _odds(sentence.contradiction),
        "passage_contradicts": _odds(passage.contradiction),
        "denial": float(denies(point.whole) != denies(match.sentence)),
        "cosine": cosine,
        "sentence_tokens": tokens,
        "tokens": match.point.wanted.recall(in_passage),
        "own_tokens": match.point.own.gain(in_passage),
        "own_terms": own_terms,
        "item_missing": (is_item and len(rivals) > 1) * (1 - own_terms) * (1 - translated),
        "rival_cosine": max(float(answer.vectors[best] @ rival.text.vector) for rival in rivals) - cosine,
        "rival_tokens": max(rival.wanted.recall(in_sentence) for rival in rivals) - tokens,
    }


def _odds(probability: float) -> float:
    return log((probability + 0.002) / (1.002 - probability)) / 6


def _share(wanted: Iterable[str], found: frozenset[str], given: frozenset[str]) -> float:
    """The share of the terms that were found. One that was given away counts for little."""
    weights = {term: 0.1 if term in given else 1.0 for term in sorted(wanted)}
    return sum(weight for term, weight in weights.items() if term in found) / (sum(weights.values()) or 1)
