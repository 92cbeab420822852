import typer

from app.db import migrate as migrations
from app.settings import load_settings


def migrate() -> None:
    """Create or upgrade the database. `serve` does this too."""
    before, after = migrations.migrate(load_settings().database_url)
    if before == after:
        typer.echo(f"The database is up to date, at revision {after}.")
    else:
        typer.echo(f"Migrated the database from {before or 'empty'} to revision {after}.")
