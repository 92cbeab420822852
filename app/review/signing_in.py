from fastapi import APIRouter, Request, Response
from pydantic import TypeAdapter, ValidationError

from app.access.service import Access
from app.calibration.labels.schemas import Rater
from app.errors import InvalidError, RequestError
from app.review.guards import SESSION_COOKIE, Form, PageRoute, SignedIn, to
from app.review.rendering import page
from app.review.sessions import LIFETIME, Sessions
from app.web.context import CurrentRuntime

router = APIRouter(prefix="/review", route_class=PageRoute)


@router.get("/sign-in")
async def show_sign_in(request: Request, runtime: CurrentRuntime, next: str = "") -> Response:
    return page(request, "sign_in", is_open=await runtime.of(Access).is_open(), next=next, name="")


@router.post("/sign-in")
async def sign_in(request: Request, runtime: CurrentRuntime, form: Form) -> Response:
    name, wanted = form.get("name", ""), form.get("next", "")
    try:
        secret = await runtime.of(Sessions).begin(form.get("key", ""), name and _rater(name))
    except RequestError as error:
        is_open = await runtime.of(Access).is_open()
        return page(request, "sign_in", error.status, is_open=is_open, next=wanted, name=name, problem=error)
    response = to(wanted if wanted.startswith(("/review/", "/review?")) else "/review")
    seconds, secure = int(LIFETIME.total_seconds()), request.url.scheme == "https"
    response.set_cookie(SESSION_COOKIE, secret, seconds, path="/review", secure=secure, httponly=True)
    return response


@router.post("/sign-out")
async def sign_out(request: Request, runtime: CurrentRuntime, _: SignedIn) -> Response:
    await runtime.of(Sessions).end(request.cookies.get(SESSION_COOKIE, ""))
    response = to("/review/sign-in")
    response.delete_cookie(SESSION_COOKIE, path="/review")
    return response


def _rater(name: str) -> str:
    try:
        return TypeAdapter[str](Rater).validate_python(name)
    except ValidationError as error:
        raise InvalidError(f"Name: {error.errors()[0]['msg']}.") from None
