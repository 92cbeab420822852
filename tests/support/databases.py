"""Throwaway databases: on the Postgres server at TEST_POSTGRES_URL if that is set, else SQLite files."""

import os
import shutil
from contextlib import contextmanager
from uuid import uuid4

from sqlalchemy import NullPool, create_engine, make_url

POSTGRES = os.environ.get("TEST_POSTGRES_URL")


@contextmanager
def connect(url, **options):
    """A plain connection, as an operator's own tools would have."""
    url = make_url(url)
    driver = "sqlite" if url.get_backend_name() == "sqlite" else "postgresql+psycopg"
    with create_engine(url.set(drivername=driver), poolclass=NullPool, **options).begin() as connection:
        yield connection


@contextmanager
def database(folder, copy_of=None):
    name = f"test_{uuid4().hex}"
    if not POSTGRES:
        if copy_of:
            shutil.copy(make_url(copy_of).database, folder / f"{name}.db")
        yield f"sqlite:///{folder / name}.db"
        return
    template = make_url(copy_of).database if copy_of else "template0"
    with connect(POSTGRES, isolation_level="AUTOCOMMIT") as server:
        server.exec_driver_sql(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield make_url(POSTGRES).set(database=name).render_as_string(hide_password=False)
        finally:
            server.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
