# shellcheck shell=bash
# httpbin, for the web and REST tools. Exports TEST_HTTPBIN_URL.

pip_install httpbin
httpbin_port=$(free_port)
start_background "$TEST_PYTHON" -m flask --app httpbin:app run --host 127.0.0.1 --port "$httpbin_port"
wait_for_port "$httpbin_port"
export TEST_HTTPBIN_URL=http://127.0.0.1:$httpbin_port
