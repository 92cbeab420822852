"""What stands before every page: the sign-in, and the refusal of forms that come from other sites."""

import secrets
from collections.abc import Callable, Coroutine
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.routing import APIRoute

from app.errors import ForbiddenError, NotFoundError, RequestError, UnauthorizedError
from app.review.rendering import page
from app.review.sessions import Reviewer, Sessions
from app.web.context import CurrentRuntime

SESSION_COOKIE = "review_session"


def to(path: str, **query: object) -> RedirectResponse:
    given = urlencode({name: value for name, value in query.items() if value})
    return RedirectResponse(f"{path}?{given}" if given else path, 303)


class PageRoute(APIRoute):
    """Answers a refusal with a page, and a missing sign-in with the way to it."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handled(request: Request) -> Response:
            try:
                _refuse_cross_site(request)
                return await handle(request)
            except UnauthorizedError:
                back = request.url.path + (f"?{request.url.query}" if request.url.query else "")
                return to("/review/sign-in", next=back if request.method == "GET" else None)
            except RequestValidationError:
                return page(request, "problem", 404, problem=NotFoundError("There is no such page."))
            except RequestError as error:
                return page(request, "problem", error.status, problem=error)

        return handled


def _refuse_cross_site(request: Request) -> None:
    """Browsers send `Sec-Fetch-Site` to secure origins only; elsewhere `Origin` must name this host."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    own = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if request.method == "POST" and not (site == "same-origin" if site else own):
        raise ForbiddenError("The form was sent from another site.", code="cross_site")


async def _form(request: Request) -> dict[str, str]:
    async with request.form(max_files=0) as form:
        return {name: value.strip() for name, value in form.items() if isinstance(value, str)}


Form = Annotated[dict[str, str], Depends(_form)]


async def _reviewer(request: Request, runtime: CurrentRuntime, form: Form) -> Reviewer:
    reviewer = await runtime.of(Sessions).reviewer(request.cookies.get(SESSION_COOKIE, ""))
    request.state.reviewer = reviewer
    sent = form.get("token", "").encode(errors="replace")
    if request.method == "POST" and not secrets.compare_digest(sent, reviewer.form_token.encode()):
        raise ForbiddenError("The form is not from this session. Load the page again.", code="stale_form")
    return reviewer


SignedIn = Annotated[Reviewer, Depends(_reviewer)]
