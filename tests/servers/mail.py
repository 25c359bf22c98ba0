"""SMTP servers that write each mail, as Python's parser reads it, to $TEST_MAIL_DIR/ID.json."""

import email
import email.policy
import json
import os
import ssl
import threading
from pathlib import Path

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session

FOLDER = Path(os.environ["TEST_MAIL_DIR"])


class Recorder:
    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        text = envelope.original_content.decode()
        mail = email.message_from_string(text, policy=email.policy.SMTPUTF8)
        record = {
            "recipients": envelope.rcpt_tos,
            "header_names": sorted(mail.keys()),
            "headers": {name: str(value) for name, value in mail.items()},
            "type": mail.get_content_type(),
            "body": mail.get_content(),
            "encrypted": server.transport.get_extra_info("ssl_object") is not None,
            "logged_in": bool(session.authenticated),
        }
        (FOLDER / f"{mail['Message-ID'].strip('<>')}.json").write_text(json.dumps(record))
        return "250 Queued"


def check_login(
    server: SMTP, session: Session, envelope: Envelope, mechanism: str, login: LoginPassword
) -> AuthResult:
    return AuthResult(success=login == (b"ann@example.com", b"p/ss#word"), handled=False)


def start(port_variable: str, **options: object) -> None:
    port = int(os.environ[port_variable])
    Controller(Recorder(), "127.0.0.1", port, server_hostname="mail.test", **options).start()


authority = trustme.CA()
authority.cert_pem.write_to_path(FOLDER / "authority.pem")
tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
authority.issue_cert("127.0.0.1").configure_cert(tls)

start("TEST_SMTP_PORT")
start("TEST_SMTP_STARTTLS_PORT", tls_context=tls, require_starttls=True, authenticator=check_login)
start("TEST_SMTP_TLS_PORT", ssl_context=tls, auth_require_tls=False, authenticator=check_login)
threading.Event().wait()
