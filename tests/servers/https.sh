# shellcheck shell=bash
# An HTTPS server whose certificate, for 127.0.0.1, comes from the authority in $TEST_HTTPS_AUTHORITY.
pip_install trustme

export TEST_HTTPS_AUTHORITY=$WORK/https-authority.pem
TEST_HTTPS_PORT=$(free_port)
export TEST_HTTPS_PORT

start_background "$TEST_PYTHON" "$(dirname "${BASH_SOURCE[0]}")/https.py"
wait_for_port "$TEST_HTTPS_PORT"
