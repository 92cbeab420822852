"""Bringing a database up to this release."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import URL, Connection, NullPool, create_engine, exc, func, select

from app.db.engine import parse_url
from app.errors import SetupError
from app.resources import shipped

_ADVISORY_LOCK = 0x6A75646765  # "judge"


def migrate(database_url: str, target: str = "head") -> tuple[str | None, str | None]:
    """Upgrade in one transaction, under a lock. Returns the revisions before and after."""
    url = parse_url(database_url)
    config = Config()
    config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    try:
        with _locked(url) as connection:
            before = MigrationContext.configure(connection).get_current_revision()
            if before and before not in known:
                raise SetupError(
                    f"The database is at revision {before}, which is newer than this release or not ours. "
                    "Upgrade answer-judge, or point JUDGE_DATABASE_URL at another database."
                )
            config.attributes["connection"] = connection
            command.upgrade(config, target)
            return before, MigrationContext.configure(connection).get_current_revision()
    except (exc.DBAPIError, OSError) as error:
        shown = url.set(drivername=url.get_backend_name(), query={})
        raise SetupError(f"Cannot use the database at {shown}: {getattr(error, 'orig', error)}") from None


@contextmanager
def _locked(url: URL) -> Iterator[Connection]:
    if url.get_backend_name() != "sqlite":
        with create_engine(
            url, poolclass=NullPool, connect_args={"connect_timeout": 10}
        ).begin() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
            yield connection
        return
    path = Path(str(url.database))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    engine = create_engine(url.set(drivername="sqlite"), poolclass=NullPool, connect_args={"timeout": 30})
    # The change to WAL cannot be made inside a transaction, so SQLite's own lock does not cover it.
    with FileLock(f"{path}.lock"), engine.begin() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection
