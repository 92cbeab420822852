import os
import sys
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from hypothesis import settings as hypothesis_settings

from app import cli
from app.db.migrate import migrate
from app.settings import Settings
from tests.support.api import running
from tests.support.databases import database
from tests.support.processes import variables
from tests.support.provider import Provider

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_configure():
    """No test may reach the developer's own provider or database."""
    for name in list(os.environ):
        if name.upper().startswith("JUDGE_") or name.upper() == "DATABASE_URL":
            del os.environ[name]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker runs all that needs the local models, so that they are downloaded once."""
    for item in items:
        if item.get_closest_marker("models"):
            item.add_marker(pytest.mark.xdist_group("models"))


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def migrated_template(tmp_path_factory):
    with database(tmp_path_factory.mktemp("template")) as url:
        migrate(url)
        yield url


@pytest.fixture
def database_url(tmp_path, migrated_template):
    with database(tmp_path, copy_of=migrated_template) as url:
        yield url


@pytest.fixture
def empty_database_url(tmp_path):
    with database(tmp_path) as url:
        yield url


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def configured(database_url, provider):
    """Settings for this test's database and scripted provider."""
    return {"database_url": database_url, "drain_seconds": 0, **provider.settings}


@pytest.fixture
async def start(configured):
    """Starts the application, with any further settings. Two calls give two processes' worth of state."""
    async with AsyncExitStack() as stack:
        yield lambda **settings: stack.enter_async_context(running(Settings(**configured | settings)))


@pytest.fixture
def start_with(start, tmp_path):
    """Starts the application with this text as its JUDGE_CONFIG file."""

    def starting(toml, **settings):
        (tmp_path / "judge.toml").write_text(toml, encoding="utf-8")
        return start(config=tmp_path / "judge.toml", **settings)

    return starting


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("app.providers.endpoint._backoff", lambda _: 0)


@pytest.fixture
async def api(start):
    return await start()


@pytest.fixture
def command(configured, monkeypatch, capsys):
    """Runs `answer-judge` in this process, with any further settings."""

    def run(*arguments, **settings):
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as exit_:
            for name, value in variables(configured | settings).items():
                patch.setenv(name, value)
            patch.setenv("COLUMNS", "200")
            patch.setattr(sys, "argv", ["answer-judge", *map(str, arguments)])
            cli.main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=exit_.value.code or 0, out=out, err=err)

    return run
