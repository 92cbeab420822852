"""Every error leaves as an RFC 9457 problem document with a stable `code`."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import Response

from app import logs
from app.db.engine import OUTAGES
from app.errors import InvalidError, NotFoundError, RequestError, UnavailableError, UnsupportedMediaError

MEDIA_TYPE = "application/problem+json"
_FAULTS_SHOWN = 20
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}


class FieldFault(BaseModel):
    field: str = Field(description="Such as `key_points.0.weight`.")
    message: str


class Problem(BaseModel):
    """An RFC 9457 problem document."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str = Field(description="Stable, for programs to act on.")
    errors: list[FieldFault] | None = Field(None, description="Present where fields are at fault.")


def problem(
    status: int,
    code: str,
    detail: str,
    *,
    errors: list[FieldFault] | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, code=code, errors=errors)
    return Response(
        body.model_dump_json(exclude_none=True), status, headers or _HEADERS.get(status), MEDIA_TYPE
    )


def refusal(error: RequestError) -> Response:
    headers = {"Retry-After": str(error.retry_after)} if error.retry_after else None
    return problem(error.status, error.code, str(error), headers=headers)


def documented(*errors: type[RequestError]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses` for the errors that it can give."""
    body = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {error.status: {"description": error.__doc__, "content": body} for error in errors}


def schemas() -> dict[str, Any]:
    """What `documented` refers to, for the OpenAPI document's components."""
    schema = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    return {**schema.pop("$defs"), "Problem": schema}


def install(app: FastAPI) -> None:
    @app.exception_handler(RequestError)
    async def refused(_: Request, error: RequestError) -> Response:
        return refusal(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return _invalid(error.errors(), error.body, request.headers.get("content-type", ""))

    @app.exception_handler(HTTPException)
    async def framework(_: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, RequestError):
            return refusal(error.__cause__)
        if isinstance(error.__cause__, UnicodeError):
            return problem(400, "invalid_json", "The body is not valid UTF-8.")
        if isinstance(error.__cause__, RecursionError | ValueError):
            return problem(
                400, "invalid_json", "The body's JSON is nested too deeply, or a number is too long."
            )
        code = HTTPStatus(error.status_code).name.lower()
        return problem(error.status_code, code, str(error.detail), headers=error.headers)

    async def outage(_: Request, error: Exception) -> Response:
        logs.log.warning("database_unavailable", error=type(error).__name__)
        return refusal(UnavailableError("The database is not available.", code="database_unavailable"))

    for kind in OUTAGES:
        app.add_exception_handler(kind, outage)


def _invalid(faults: Sequence[Any], body: object, content_type: str) -> Response:
    first = faults[0]
    if first["loc"][0] == "path":
        return refusal(NotFoundError("Nothing has that id."))
    if first["type"] == "json_invalid":
        detail = f"The body is not valid JSON: {first['ctx']['error']} (character {first['loc'][1]})."
        return problem(400, "invalid_json", detail)
    if isinstance(body, bytes) and "json" not in content_type:
        return refusal(UnsupportedMediaError("Send the body with `Content-Type: application/json`."))
    errors = [_field_fault(fault) for fault in faults[:_FAULTS_SHOWN]]
    detail = "; ".join(f"{error.field}: {error.message}" for error in errors)
    return problem(InvalidError.status, InvalidError.default_code, detail, errors=errors)


def _field_fault(fault: Mapping[str, Any]) -> FieldFault:
    field = ".".join(map(str, fault["loc"][1:] or fault["loc"]))
    message = {
        "extra_forbidden": "Unknown field; check its spelling",
        "string_unicode": "Holds a lone surrogate, which is not valid Unicode",
    }.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
    return FieldFault(field=_printable(field[:200]), message=_printable(message))


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
