"""From a template to a page, in the reader's language."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

HERE = Path(__file__).parent

_LANGUAGES = ("en", "zh")
_LANGUAGE_COOKIE = "review_language"
_A_YEAR = 365 * 86_400
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@cache
def words(language: str) -> dict[str, Any]:
    return tomllib.loads((HERE / "words" / f"{language}.toml").read_text("utf-8"))


@cache
def _templates() -> Environment:
    return Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    asked = request.query_params.get("lang")
    browser = request.headers.get("accept-language", "")[:2].lower()
    language = next(
        c for c in (asked, request.cookies.get(_LANGUAGE_COOKIE), browser, "en") if c in _LANGUAGES
    )
    switch = request.url.include_query_params(lang="zh" if language == "en" else "en").query
    html = _templates().get_template(f"{template}.html")
    context = {
        "t": words(language),
        "language": language,
        # A page that answers a form has no address of its own to come back to.
        "switch_language": f"?{switch}" if request.method == "GET" else f"/review?{switch}",
        "reviewer": getattr(request.state, "reviewer", None),
        "section": template,
        "problem": None,
    }
    response = HTMLResponse(html.render(context | values), status, _HEADERS)
    if asked == language:
        response.set_cookie(_LANGUAGE_COOKIE, language, _A_YEAR, path="/review", httponly=True)
    return response
