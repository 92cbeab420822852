"""A report as one page, to read or print."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from app.interviews.schemas import InterviewReport
from app.interviews.wording import WORDS
from app.judging.language import question_language
from app.judging.question import Language

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def page(report: InterviewReport, language: Language | None = None) -> str:
    """In the language asked for, else the interview's, else that of most of its questions."""
    languages = [question_language(item.question) for item in report.items]
    language = language or report.interview.language or max(languages, key=languages.count)
    return _template().render(report=report, language=language, say=WORDS[language], policy=_POLICY).lstrip()


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("app.interviews"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = lambda number, digits=1: f"{round(number, digits):g}"
    return environment.get_template("report.html")
