#!/bin/sh
# Usage: need.sh PROGRAM DEBIAN-PACKAGE...   Installs the packages, unless the program or they are there.
set -eu
program=$1
shift
if command -v "$program" >/dev/null || dpkg -s "$@" >/dev/null 2>&1; then
    exit 0
fi
command -v apt-get >/dev/null || { echo "Install $* first." >&2; exit 1; }
sudo=sudo
[ "$(id -u)" != 0 ] || sudo=
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
