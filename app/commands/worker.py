import asyncio
import signal
from typing import Annotated

import typer
from prometheus_client import start_http_server

from app import logs
from app.background import spare_the_collector, start_background_work
from app.errors import SetupError
from app.runtime import open_runtime
from app.settings import Settings, load_settings


def worker(
    metrics_port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Serve metrics, with no key.")
    ] = None,
    metrics_host: Annotated[str, typer.Option(help="The address to serve them on.")] = "127.0.0.1",
) -> None:
    """Take jobs from the queue, beside any number of other workers and servers. SIGTERM drains."""
    settings = load_settings()
    logs.configure(settings.log_level)
    spare_the_collector()
    asyncio.run(_work(settings, metrics_host, metrics_port))


async def _work(settings: Settings, metrics_host: str, metrics_port: int | None) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with open_runtime(settings) as runtime:
        if metrics_port:
            try:
                start_http_server(metrics_port, metrics_host, runtime.metrics.registry)
            except OSError as error:
                raise SetupError(f"Cannot serve metrics on {metrics_host}:{metrics_port}: {error}") from None
        start_background_work(runtime)
        await stop.wait()
        logs.log.info("draining", jobs=len(runtime.runner.running))
