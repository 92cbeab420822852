"""Every error that the service raises on purpose.

AnswerJudgeError
├── SetupError      the installation is wrong; start-up stops
├── JudgeError      no verdict could be had; the judgment ends `failed`
└── RequestError    the request is refused with a problem document
"""

from typing import ClassVar


class AnswerJudgeError(Exception):
    """Its message is written for the person who has to act on it."""


class SetupError(AnswerJudgeError):
    pass


class JudgeError(AnswerJudgeError):
    """`retryable` says whether the same request may work later with nothing changed."""

    def __init__(self, code: str, message: str, *, retryable: bool) -> None:
        super().__init__(message)
        self.code = code
        self.retryable = retryable


class RequestError(AnswerJudgeError):
    """The request cannot be read."""

    status: ClassVar[int] = 400
    default_code: ClassVar[str] = "bad_request"

    def __init__(self, message: str, *, code: str | None = None, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.code = code or self.default_code
        self.retry_after = retry_after


class UnauthorizedError(RequestError):
    """The key is missing or wrong."""

    status = 401
    default_code = "unauthorized"


class ForbiddenError(RequestError):
    """The caller may not do this."""

    status = 403
    default_code = "forbidden"


class NotFoundError(RequestError):
    """There is no such resource."""

    status = 404
    default_code = "not_found"


class ConflictError(RequestError):
    """The resource's state does not allow this."""

    status = 409
    default_code = "conflict"


class TooLargeError(RequestError):
    """The body is over the limit."""

    status = 413
    default_code = "too_large"


class UnsupportedMediaError(RequestError):
    """The body is not of a type that this route reads."""

    status = 415
    default_code = "unsupported_media_type"


class InvalidError(RequestError):
    """The request is well formed, but its content cannot be accepted."""

    status = 422
    default_code = "invalid_request"


class TooManyRequestsError(RequestError):
    """The caller is over a rate limit, or the backlog is full; try again after `Retry-After` seconds."""

    status = 429
    default_code = "rate_limited"


class UnavailableError(RequestError):
    """The service cannot work at the moment; try again."""

    status = 503
    default_code = "unavailable"
