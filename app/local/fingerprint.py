"""Text that changes whenever the local judge's findings could."""

from hashlib import sha256
from pathlib import Path

_TAIL = 1 << 20


def fingerprint(*models: str) -> str:
    """A digest of this package's rules and weights, and of the models."""
    digest = sha256()
    for path in sorted(Path(__file__).parent.iterdir()):
        if path.suffix in {".py", ".json"}:
            digest.update(path.read_text(encoding="utf-8").encode())
    for model in models:
        digest.update(_folder(Path(model)) if Path(model).is_dir() else sha256(model.encode()).digest())
    return f"local:{digest.hexdigest()}"


def _folder(folder: Path) -> bytes:
    """Training changes the last weights along with the rest, so the end of each file stands for it."""
    digest = sha256()
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        length = path.stat().st_size
        with path.open("rb") as file:
            file.seek(max(0, length - _TAIL))
            digest.update(f"{path.name}:{length}:".encode() + file.read())
    return digest.digest()
