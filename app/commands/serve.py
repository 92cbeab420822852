import asyncio
import math
from typing import Annotated

import typer
import uvicorn

from app.access.loopback import is_loopback
from app.access.service import Access
from app.background import spare_the_collector
from app.errors import SetupError
from app.main import create_app
from app.runtime import open_runtime
from app.settings import Settings, load_settings


def serve(
    host: Annotated[str, typer.Option(help="Any but a loopback address needs a key.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    worker: Annotated[bool, typer.Option(help="Also take jobs from the queue.")] = True,
) -> None:
    """Migrate the database, finish what was pending, and serve the API."""
    settings = load_settings()
    asyncio.run(_try_set_up(settings, host))
    app = create_app(settings, worker=worker)
    spare_the_collector()
    # uvicorn's own access log would show query strings, which can name a candidate.
    uvicorn.run(
        app,
        host=host,
        port=port,
        access_log=False,
        log_config=None,
        timeout_graceful_shutdown=math.ceil(settings.drain_seconds),
    )


async def _try_set_up(settings: Settings, host: str) -> None:
    """A mistake found here is one line. Found by uvicorn's start-up, it would be a traceback."""
    async with open_runtime(settings) as runtime:
        if not is_loopback(host) and await runtime.of(Access).is_open():
            raise SetupError(
                f"Set JUDGE_API_KEY, or run `answer-judge keys create`, to listen on {host}. "
                "With no key, only loopback is served."
            )
