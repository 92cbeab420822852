"""One or two sentences for the candidate: what to correct, then what to add."""

from app.judging.evidence import Checked
from app.judging.language import language_of
from app.judging.phrases import excerpt, join, say
from app.judging.question import Case, Language
from app.judging.verdict import ErrorVerdict, PointVerdict


def feedback_for(
    case: Case, checked: Checked, analysis: tuple[PointVerdict, ...], errors: tuple[ErrorVerdict, ...]
) -> str:
    language, advice = case.language, checked.findings.advice

    def advised(sentence: str) -> str:
        # Advice that rests on a quotation which is not there would disagree with the score.
        return "" if "unverified_evidence" in checked.flags else in_language(sentence, language)

    fix = ""
    if errors:
        fix = advised(advice.correctness) or say(language, "fix", quote=excerpt(errors[0].evidence))
    if sum(point.weight * point.credit for point in analysis) < case.rubric.max_score - 1e-9:
        return join(language, fix, advised(advice.coverage) or _what_to_add(analysis, language))
    return fix or advised(advice.depth) or advised(advice.coverage) or say(language, "complete")


def _what_to_add(analysis: tuple[PointVerdict, ...], language: Language) -> str:
    gap = max(analysis, key=lambda point: point.weight * (1 - point.credit))
    if gap.weight and gap.credit < 1:
        return say(language, "add", point=excerpt(gap.point))
    return say(language, "more")


def in_language(sentence: str, language: Language) -> str:
    """A model's sentence, or nothing if it is not in the candidate's language."""
    return sentence.strip() if language_of(sentence, language) == language else ""
