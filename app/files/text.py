"""From a file's bytes to text."""

from charset_normalizer import from_bytes

from app.errors import InvalidError

# What Notepad and Excel save in Chinese and English. Left to choose among all, a short GBK file reads as Korean.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def decode(data: bytes) -> str:
    match = from_bytes(data, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise InvalidError(
            "The file is not text in UTF-8, UTF-16, GBK or Windows-1252.", code="unreadable_file"
        )
    return str(match)
