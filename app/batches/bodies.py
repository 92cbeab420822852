"""One route takes a batch as JSON or as a file, which FastAPI cannot declare, so the body is read here."""

from typing import Any, NamedTuple

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from app.batches.schemas import BatchOptions, BatchRequest
from app.errors import InvalidError, RequestError, UnsupportedMediaError

_ITEMS = {"type": "array", "minItems": 1, "items": {"$ref": "#/components/schemas/JudgmentRequest"}}
_FILE = {"type": "string", "format": "binary", "description": "CSV, TSV, xlsx, JSON Lines, JSON or YAML."}

DESCRIPTION: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {
                "schema": {
                    "type": "object",
                    "properties": {"items": _ITEMS, "policy": {"type": "string"}},
                    "required": ["items"],
                }
            },
            "multipart/form-data": {
                "schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
            },
        },
    }
}


class Upload(NamedTuple):
    data: bytes
    name: str
    options: BatchOptions


async def body_of(request: Request, options: BatchOptions) -> BatchRequest | Upload:
    """What the body says outranks the query."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        if media_type == "multipart/form-data":
            return await _upload(request, options)
        if media_type == "application/json":
            body = BatchRequest.model_validate_json(await request.body())
            return body.model_copy(update={"policy": body.policy or options.policy})
    except ValidationError as error:
        faults = error.errors(include_input=False)
        if faults[0]["type"] == "json_invalid":
            raise RequestError(
                f"The body is not valid JSON: {faults[0]['ctx']['error']}.", code="invalid_json"
            ) from None
        raise RequestValidationError(
            [{**fault, "loc": ("body", *fault["loc"])} for fault in faults]
        ) from None
    raise UnsupportedMediaError("Send `application/json`, or `multipart/form-data` with a `file`.")


async def _upload(request: Request, options: BatchOptions) -> Upload:
    async with request.form(max_files=1) as form:
        if not isinstance(file := form.get("file"), UploadFile):
            raise InvalidError("file: Send the answers as a file, in the field `file`.")
        fields = {
            name: form.getlist(name) if name == "column" else form[name] for name in form if name != "file"
        }
        given = options.model_dump(include=set(BatchOptions.model_fields)) | fields
        return Upload(await file.read(), file.filename or "", BatchOptions.model_validate(given))
