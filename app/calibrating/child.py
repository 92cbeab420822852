"""The process that `apart` starts: arguments as JSON on standard input, the result on standard output."""

import json
import sys
from importlib import import_module

from pydantic import validate_call
from pydantic_core import to_json


def reply(task: str, request: bytes) -> bytes:
    module, _, name = task.partition(".")
    function = getattr(import_module(f"app.calibrating.{module}"), name)
    return to_json(validate_call(function)(*json.loads(request)))


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(reply(sys.argv[1], sys.stdin.buffer.read()))
    except Exception as error:
        # Its message could quote an answer.
        sys.stdout.write(type(error).__name__)
        sys.exit(1)
