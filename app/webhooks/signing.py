"""Signatures as Standard Webhooks (standardwebhooks.com) defines them."""

import base64
import hmac
import time

from app.errors import SetupError

_SHORTEST_KEY = 24


def keys_in(secrets: str) -> list[bytes]:
    """Several secrets, apart by spaces, each sign every delivery. That is how one is replaced."""
    try:
        keys = [base64.b64decode(each.removeprefix("whsec_"), validate=True) for each in secrets.split()]
    except ValueError:
        keys = []
    if not keys or min(map(len, keys)) < _SHORTEST_KEY:
        raise SetupError(
            f"JUDGE_WEBHOOK_SECRET: must be whsec_ and at least {_SHORTEST_KEY} random bytes in base64, "
            'such as "whsec_$(openssl rand -base64 32)"'
        )
    return keys


def headers(keys: list[bytes], message_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    signed = f"{message_id}.{timestamp}.".encode() + body
    signatures = (base64.b64encode(hmac.digest(key, signed, "sha256")).decode() for key in keys)
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{signature}" for signature in signatures),
    }
