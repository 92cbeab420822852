#!/bin/sh
# Usage: install.sh PYTHON PIP-ARGUMENTS...   Run from the project's root.
# Installs at the versions in constraints.txt, with torch's CPU build: PyPI's brings several GB of CUDA on Linux.
set -eu
python=$1
shift
case "$*" in
*local*)
    torch=$(grep '^torch==' constraints.txt)
    # Where PyTorch's index cannot be reached, the install below takes whichever build pip's own sources have.
    "$python" -m pip install --quiet --no-deps --retries 0 --timeout 15 \
        --index-url https://download.pytorch.org/whl/cpu "$torch" 2>/dev/null ||
        echo "PyTorch's CPU index did not supply $torch; using pip's configured sources." >&2
    ;;
esac
"$python" -m pip install --constraint constraints.txt "$@"
