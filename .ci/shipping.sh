#!/usr/bin/env bash
# Usage: shipping.sh SCRATCH-FOLDER
# With no Docker engine: checks the Compose file, and runs the image's install command into SCRATCH-FOLDER/venv.
# `tests.shipping` then runs its start command there.
set -euo pipefail
work=$1

compose=$(command -v docker-compose || true)
if [ -z "$compose" ]; then
    micromamba create -y -q -p "$work/compose" -c conda-forge docker-compose
    compose=$(find "$work/compose" -name docker-compose -executable ! -type d | head -n 1)
fi
JUDGE_API_KEY=k POSTGRES_PASSWORD=p "$compose" --env-file /dev/null config --quiet
if env -u JUDGE_API_KEY -u POSTGRES_PASSWORD "$compose" --env-file /dev/null config --quiet 2>/dev/null; then
    echo "The Compose file must not work without its secrets." >&2
    exit 1
fi

# The image's build stage, on only the files that .dockerignore lets in, and without the local judge.
mkdir "$work/context"
sed -n 's/^!//p' .dockerignore | xargs cp -r -t "$work/context"
python3 -m venv "$work/venv"
(cd "$work/context" && sh scripts/install.sh "$work/venv/bin/python" --quiet .)
rm -r "$work/context"
