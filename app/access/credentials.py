"""Secrets, and whom they stand for."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

KeyRole = Literal["admin", "reviewer", "client"]
Role = Literal[KeyRole, "candidate"]

KEY_PREFIX = "ajk_"
TOKEN_PREFIX = "ajt_"


@dataclass(frozen=True)
class Caller:
    role: Role
    name: str
    id: str = ""
    """For `Access.recheck`. It is no secret, and proves nothing by itself."""
    interview_id: UUID | None = None
    """The one interview that a candidate reaches."""
    per_minute: int | None = None


def new_secret(prefix: str) -> str:
    return prefix + secrets.token_urlsafe(32)


def hashed(secret: str) -> str:
    """A fast hash is enough: 256 random bits cannot be guessed."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
