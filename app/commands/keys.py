import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

import typer
from rich import box
from rich.table import Table

from app.access import keys
from app.commands.terminal import console, plain, validated
from app.db.engine import Database
from app.db.migrate import migrate
from app.settings import load_settings

T = TypeVar("T")

group = typer.Typer(help="Make, list and revoke API keys.", no_args_is_help=True)

KeyName = Annotated[str, typer.Argument(metavar="NAME", help="Whose key it is, or what it is for.")]
_LIMIT = "Requests a minute, or 0 for no limit."


def register(cli: typer.Typer, export: typer.Typer) -> None:
    cli.add_typer(group, name="keys")


@group.command()
def create(
    name: KeyName,
    role: Annotated[str, typer.Option(help="admin, reviewer or client.")],
    per_minute: Annotated[int, typer.Option(min=0, help=_LIMIT)] = keys.DEFAULT_PER_MINUTE,
) -> None:
    """Make a key and print it, this once. From the first key on, every request needs one."""
    key = validated(keys.NewKey, {"name": name, "role": role.lower(), "per_minute": per_minute or None})
    typer.echo(_with_database(lambda db: keys.create(db, key)))
    typer.echo(f"This is the {key.role} key {plain(name)}. Keep it now: it cannot be shown again.", err=True)


@group.command("list")
def list_keys() -> None:
    """List the keys, without their secrets."""
    table = Table("Name", "Role", "Per minute", "Created", "Revoked", box=box.SIMPLE_HEAD)
    for key in _with_database(keys.listed):
        times = (
            f"{moment:%Y-%m-%d %H:%M} UTC" if moment else "" for moment in (key.created_at, key.revoked_at)
        )
        table.add_row(plain(key.name), key.role, str(key.per_minute or "no limit"), *times)
    console().print(table if table.rows else "No key is stored.")


@group.command()
def limit(name: KeyName, per_minute: Annotated[int, typer.Argument(min=0, max=10**9, help=_LIMIT)]) -> None:
    """Change a key's rate limit."""
    _with_database(lambda db: keys.set_limit(db, name, per_minute or None))
    typer.echo(f"Requests a minute for {plain(name)}: {per_minute or 'no limit'}.")


@group.command()
def revoke(name: KeyName) -> None:
    """End a key at once, in every process. The service still needs a key after the last is revoked."""
    _with_database(lambda db: keys.revoke(db, name))
    typer.echo(f"Revoked {plain(name)}.")


def _with_database(work: Callable[[Database], Awaitable[T]]) -> T:
    url = load_settings().database_url
    migrate(url)

    async def run() -> T:
        db = Database(url)
        try:
            return await work(db)
        finally:
            await db.aclose()

    return asyncio.run(run())
