# Sourced by `run`, which sets $work to a scratch folder.

apt_install() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    local sudo=()
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Postgres refuses to run as root.
postgres_command() {
    local command=("$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)/$1" "${@:2}")
    [ "$(id -u)" != 0 ] || command=(runuser -u postgres -- "${command[@]}")
    (cd "$work" && "${command[@]}")
}

start_postgres() {
    apt_install postgresql
    local port
    port=$(.venv/bin/python -c 'from tests.support.processes import free_port; print(free_port())')
    mkdir "$work/postgres"
    [ "$(id -u)" != 0 ] || chown postgres "$work/postgres"
    postgres_command initdb -D "$work/postgres" -U judge -A trust -E UTF8 --locale C.UTF-8 >/dev/null
    postgres_command pg_ctl start -w -D "$work/postgres" -l "$work/postgres/log" \
        -o "-p $port -k $work/postgres -c listen_addresses=127.0.0.1 -c fsync=off -c max_connections=300"
    postgres_url=postgresql://judge@127.0.0.1:$port/postgres
}

stop_postgres() {
    [ ! -f "$work/postgres/postmaster.pid" ] || postgres_command pg_ctl stop -D "$work/postgres" -m immediate
}
