import secrets
from dataclasses import dataclass
from typing import Literal

from app.errors import UnauthorizedError
from app.runtime import Runtime

Role = Literal["admin", "reviewer", "client"]


@dataclass(frozen=True)
class Caller:
    role: Role
    name: str


class Access:
    def __init__(self, runtime: Runtime) -> None:
        self._key = runtime.settings.api_key

    async def identify(self, secret: str | None) -> Caller:
        """Whose secret this is. Where no key is set, nobody needs one."""
        if self._key and not secrets.compare_digest(
            (secret or "").encode(), self._key.get_secret_value().encode()
        ):
            raise UnauthorizedError("Send a valid key as `Authorization: Bearer <key>`.")
        return Caller("admin", "admin")
