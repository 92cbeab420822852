"""Opening a model by its hub name or its folder. Importing this module imports torch."""

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from transformers import AutoTokenizer


def open_model(kind: Any, name: str, max_tokens: int, **options: Any) -> tuple[Any, Tokenizer]:
    """The model and its tokenizer. The network is used only if they are not on this machine yet."""
    try:
        return _open(kind, name, max_tokens, options, offline=True)
    except (OSError, ValueError):
        if Path(name).is_absolute() or Path(name).is_dir():
            raise
        return _open(kind, name, max_tokens, options, offline=False)


def _open(
    kind: Any, name: str, max_tokens: int, options: dict[str, Any], *, offline: bool
) -> tuple[Any, Tokenizer]:
    # The small files come first, so that weights on the disk mean a finished download.
    tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=offline).backend_tokenizer
    model = kind.from_pretrained(name, local_files_only=offline, **options)
    if tokenizer.get_vocab_size() < model.config.vocab_size / 2:
        raise ValueError("its tokenizer files are missing")
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    # "[SEP]" in an answer is five characters, and not the end of it.
    tokenizer.encode_special_tokens = True
    return model.eval().requires_grad_(False), tokenizer


def padded(rows: list[list[int]], filler: int = 0) -> list[list[int]]:
    longest = max(map(len, rows))
    return [row + [filler] * (longest - len(row)) for row in rows]
