#!/usr/bin/env bash
# Starts the real servers that the ignored tests need, runs a command, and stops them again:
#
#   tests/with-servers.sh cargo test --workspace --all-features -- --include-ignored
#   ONLY=postgres tests/with-servers.sh cargo test -p agent-tools --features database -- --ignored
#
# Each tests/servers/NAME.sh is sourced. It installs its programs if they are missing (Debian or
# Ubuntu; as root, or through sudo), starts them on loopback and exports TEST_* variables, using
# $WORK and the functions below. ONLY="NAME NAME" limits which files are sourced.
set -euo pipefail

if (($# == 0)); then
    echo "usage: [ONLY=\"name name\"] $0 COMMAND [ARGUMENT...]" >&2
    exit 2
fi

_servers=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/servers
_exit_commands=()
_groups=()
_apt_updated=

WORK=$(mktemp -d)
# A server that drops root must still reach its own folder in here.
chmod 755 "$WORK"
mkdir "$WORK/logs"

# on_exit 'COMMAND': runs it at the end, the latest first, before background programs are stopped.
on_exit() {
    _exit_commands=("$1" "${_exit_commands[@]}")
}

# apt_install PACKAGE...: installs those that are missing.
apt_install() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    [[ $_apt_updated ]] || "${apt[@]}" update >&2
    _apt_updated=yes
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

# pip_install PACKAGE...: installs into the one virtual environment, that of $TEST_PYTHON.
pip_install() {
    if [[ ! -x $WORK/venv/bin/pip ]]; then
        python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
        python3 -m venv "$WORK/venv"
    fi
    "$TEST_PYTHON" -m pip install --quiet --disable-pip-version-check "$@" >&2
}

# free_port: prints a loopback port that is unused and that no earlier call has printed.
free_port() {
    local port
    while :; do
        port=$("$TEST_PYTHON" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])') || return
        mkdir "$WORK/port-$port" 2>/dev/null && break
    done
    echo "$port"
}

# start_background COMMAND...: starts it in a process group of its own, which is stopped at the end.
start_background() {
    local log=$WORK/logs/${#_groups[@]}-${1##*/}.log
    set -m
    "$@" </dev/null >"$log" 2>&1 &
    set +m
    _groups+=("$!")
    disown "$!"
}

# wait_for_port PORT: returns once it accepts connections; after a minute, shows the logs and fails.
wait_for_port() {
    local deadline=$((SECONDS + 60))
    until (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; do
        if ((SECONDS > deadline)); then
            echo "nothing is listening on port $1" >&2
            tail -v -n 20 "$WORK"/logs/* >&2
            return 1
        fi
        sleep 0.1
    done
}

_stop_everything() {
    local status=$? command group deadline
    set +e
    trap '' INT TERM HUP
    for command in "${_exit_commands[@]}"; do
        eval "$command"
    done
    for group in "${_groups[@]}"; do
        kill -TERM -- "-$group" 2>/dev/null
    done
    deadline=$((SECONDS + 5))
    for group in "${_groups[@]}"; do
        while ((SECONDS < deadline)) && kill -0 -- "-$group" 2>/dev/null; do
            sleep 0.1
        done
        kill -KILL -- "-$group" 2>/dev/null
    done
    rm -rf "$WORK"
    exit "$status"
}
trap _stop_everything EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

command -v python3 >/dev/null || apt_install python3
python3 -m venv --without-pip "$WORK/venv"
export TEST_PYTHON=$WORK/venv/bin/python

_files=("$_servers"/*.sh)
if [[ ${ONLY:-} ]]; then
    _files=()
    for _name in $ONLY; do
        _files+=("$_servers/$_name.sh")
    done
fi

_command=("$@")
_directory=$PWD
for _file in "${_files[@]}"; do
    # shellcheck source=/dev/null
    source "$_file"
    cd "$_directory"
done

"${_command[@]}"
