"""Headers for each kind of caller."""

from uuid import uuid4

from app.access import keys


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


async def new_key(api, role, **fields):
    key = keys.NewKey(**{"name": uuid4().hex, "role": role} | fields)
    return bearer(await keys.create(api.runtime.db, key))
