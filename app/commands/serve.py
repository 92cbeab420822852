import asyncio
from typing import Annotated

import typer
import uvicorn

from app.errors import SetupError
from app.main import create_app
from app.runtime import open_runtime
from app.settings import Settings, load_settings
from app.web.middleware import is_loopback

_DRAIN_SECONDS = 25


def serve(
    host: Annotated[str, typer.Option(help="Any but a loopback address needs JUDGE_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Migrate the database, finish what was pending, and serve the API."""
    settings = load_settings()
    if not settings.api_key and not is_loopback(host):
        raise SetupError(f"Set JUDGE_API_KEY to listen on {host}. With no key, only loopback is served.")
    asyncio.run(_try_set_up(settings))
    # uvicorn's own access log would show query strings, which can name a candidate.
    uvicorn.run(
        create_app(settings), host=host, port=port, access_log=False, timeout_graceful_shutdown=_DRAIN_SECONDS
    )


async def _try_set_up(settings: Settings) -> None:
    """A mistake found here is one line. Found by uvicorn's start-up, it would be a traceback."""
    async with open_runtime(settings):
        pass
