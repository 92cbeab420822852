import typer


def register(cli: typer.Typer, export: typer.Typer) -> None:
    """Add these commands."""
