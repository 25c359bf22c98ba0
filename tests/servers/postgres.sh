# shellcheck shell=bash
# PostgreSQL with passwords and TLS. Exports:
#   TEST_POSTGRES_URL   a superuser's connection
#   TEST_POSTGRES_CA    the PEM file of the authority that signed the certificate, which names localhost only

start_postgres() {
    compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || apt_install postgresql
    command -v openssl >/dev/null || apt_install openssl

    local bin port home=$WORK/postgres as_owner=()
    local new_certificate=(openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256)
    bin=$(dirname "$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)")
    port=$(free_port)
    mkdir "$home"
    cd "$home" || return

    echo test-password >password
    "${new_certificate[@]}" -subj '/CN=Test authority' -keyout ca.key -out ca.pem 2>"$WORK/logs/openssl.log"
    "${new_certificate[@]}" -subj /CN=localhost -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
        -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE 2>"$WORK/logs/openssl.log"
    chmod 600 server.key

    # PostgreSQL refuses to run as root.
    if ((EUID == 0)); then
        chown -R postgres: "$home"
        as_owner=(setpriv --reuid postgres --regid postgres --clear-groups)
    fi
    "${as_owner[@]}" "$bin/initdb" --no-sync --no-locale -E UTF8 -U postgres -A scram-sha-256 --pwfile password -D data >/dev/null
    cat >>data/postgresql.conf <<SETTINGS
listen_addresses = '127.0.0.1'
port = $port
unix_socket_directories = ''
fsync = off
ssl = on
ssl_cert_file = '$home/server.pem'
ssl_key_file = '$home/server.key'
SETTINGS
    on_exit "${as_owner[*]} env -C '$home' '$bin/pg_ctl' -D data --silent -m immediate stop"
    "${as_owner[@]}" "$bin/pg_ctl" -D data --silent --wait -l log start || { cat log >&2; return 1; }

    export TEST_POSTGRES_URL=postgres://postgres:test-password@127.0.0.1:$port/postgres
    export TEST_POSTGRES_CA=$home/ca.pem
}
start_postgres
