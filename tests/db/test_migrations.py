from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from app.db.base import metadata
from app.db.migrate import migrate
from app.errors import SetupError
from tests.support.databases import connect
from tests.support.processes import free_port


def test_the_migrations_make_the_tables_that_the_code_uses(database_url):
    with connect(database_url) as connection:
        ours = {"include_name": lambda name, *_: not (name or "").startswith("procrastinate_")}
        assert compare_metadata(MigrationContext.configure(connection, opts=ours), metadata) == []


def test_of_processes_that_start_together_one_migrates(empty_database_url):
    with ProcessPoolExecutor(4, get_context("spawn")) as pool:
        steps = list(pool.map(migrate, [empty_database_url] * 4))
    assert [before for before, _ in steps].count(None) == 1
    assert len({after for _, after in steps}) == 1


def test_a_newer_database_is_refused(database_url, command):
    with connect(database_url) as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    for name in ("migrate", "serve"):
        result = command(name)
        assert result.status == 1
        assert "9999, which is newer" in result.err


@pytest.mark.parametrize("url", ["mysql://db/judge", "nonsense", "sqlite://", "sqlite:///:memory:"])
def test_an_unusable_url_is_named(url):
    with pytest.raises(SetupError, match="JUDGE_DATABASE_URL"):
        migrate(url)


def test_an_unreachable_database_is_named_without_its_password():
    with pytest.raises(SetupError, match="Cannot use the database") as error:
        migrate(f"postgres://judge:hunter2@127.0.0.1:{free_port()}/judge")
    assert "hunter2" not in str(error.value)
