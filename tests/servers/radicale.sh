# shellcheck shell=bash
# Radicale, a CalDAV server, with one user. The tests read events back with icalendar.
pip_install radicale icalendar

radicale_port=$(free_port)
echo 'ann:p/ss#word' >"$WORK/radicale-users"
start_background "$TEST_PYTHON" -m radicale --config '' --server-hosts "127.0.0.1:$radicale_port" \
    --auth-type htpasswd --auth-htpasswd-filename "$WORK/radicale-users" \
    --auth-htpasswd-encryption plain --auth-delay 0 --storage-filesystem-folder "$WORK/radicale"
wait_for_port "$radicale_port"
export TEST_CALDAV_URL="http://ann:p%2Fss%23word@127.0.0.1:$radicale_port/ann"
