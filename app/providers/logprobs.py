"""How likely a model thought each value of one field in its JSON reply."""

import math
import re
from collections.abc import Collection

from app.providers.prompt import Completion, Token
from app.providers.structured import json_in

_PIECE = re.compile(r'"(?:[^"\\]|\\.)*"\s*(:\s*)?|[{}\[\]]')
_DIGIT = re.compile(r"[\s\":]*([0-9])[\s,}]*")
_PLACEHOLDERS = {0.0, -9999.0}


def distribution(completion: Completion, field: str, values: Collection[int]) -> dict[int, float] | None:
    """The probabilities of these one-digit values, summing to 1. None if the logprobs cannot tell."""
    token = _token_of(completion, field)
    if token is None or not (alternatives := token.top_logprobs):
        return None
    logprobs = {each.logprob for each in alternatives}
    if logprobs <= _PLACEHOLDERS or not all(logprob < 0.001 for logprob in logprobs):
        return None
    # llama.cpp lists the alternatives from before the grammar, which may have nothing to do with the choice.
    if all(each.token != token.token for each in alternatives):
        return None
    mass: dict[int, float] = {}
    for each in alternatives:
        if (digit := _DIGIT.fullmatch(each.token)) and int(digit[1]) in values:
            mass[int(digit[1])] = mass.get(int(digit[1]), 0) + math.exp(each.logprob)
    total = sum(mass.values())
    return {value: share / total for value, share in mass.items()} if total else None


def _token_of(completion: Completion, field: str) -> Token | None:
    """The value's own token, by byte offset: the same digit may stand in the reason, before or after."""
    source, depth = json_in(completion.text), 0
    for piece in _PIECE.finditer(source):
        depth += {"{": 1, "[": 1, "}": -1, "]": -1}.get(piece[0], 0)
        if depth == 1 and piece[1] and piece[0].startswith(f'"{field}"'):
            break
    else:
        return None
    tokens = completion.logprobs or []
    spelled = [
        token.token.encode(errors="replace") if token.bytes is None else bytes(token.bytes)
        for token in tokens
    ]
    # From the end, since the tokens may begin with thinking that the text does not hold.
    start = b"".join(spelled).rfind(source[piece.start() : piece.end() + 1].encode())
    offset = start + len(piece[0].encode())
    for token, spelling in zip(tokens, spelled, strict=True):
        offset -= len(spelling)
        if start >= 0 and offset < 0:
            return token if _DIGIT.fullmatch(token.token) else None
    return None
