"""From a file's bytes to text."""

from charset_normalizer import from_bytes

from app.errors import InvalidError

# What Notepad and Excel save in Chinese and English. Left to choose among all, a short GBK file reads as Korean.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def decode(data: bytes, encoding: str | None = None) -> str:
    if encoding:
        return _decode_as(data, encoding)
    # With a threshold, a bank that is full of formulas or symbols is refused as too messy to be text.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # The best-looking match for English with a few Chinese characters in it can be Windows-1252.
    match = next((match for match in matches if "utf_8" in match.could_be_from_charset), matches.best())
    if match is None:
        raise InvalidError(
            "The file is not text in UTF-8, UTF-16, GBK or Windows-1252.", code="unreadable_file"
        )
    return str(match).removeprefix("\ufeff")


def _decode_as(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise InvalidError(f"The file is not text in {encoding}.", code="unreadable_file") from None
    except (LookupError, ValueError):
        raise InvalidError(
            "The encoding is unknown. Try a name such as utf-8, gbk or big5.", code="unknown_encoding"
        ) from None
