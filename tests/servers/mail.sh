# shellcheck shell=bash
# aiosmtpd on three ports: plain text, STARTTLS and TLS. The last two want ann's password.
pip_install aiosmtpd trustme

export TEST_MAIL_DIR=$WORK/mail
TEST_SMTP_PORT=$(free_port)
TEST_SMTP_STARTTLS_PORT=$(free_port)
TEST_SMTP_TLS_PORT=$(free_port)
export TEST_SMTP_PORT TEST_SMTP_STARTTLS_PORT TEST_SMTP_TLS_PORT

mkdir "$TEST_MAIL_DIR"
start_background "$TEST_PYTHON" "$(dirname "${BASH_SOURCE[0]}")/mail.py"
wait_for_port "$TEST_SMTP_TLS_PORT"
