"""Serves one page over TLS on $TEST_HTTPS_PORT."""

import os
import ssl
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trustme

PAGE = b"<h1>Over TLS</h1>"


class Page(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(PAGE)))
        self.end_headers()
        self.wfile.write(PAGE)


authority = trustme.CA()
authority.cert_pem.write_to_path(os.environ["TEST_HTTPS_AUTHORITY"])
tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
authority.issue_cert("127.0.0.1").configure_cert(tls)

server = ThreadingHTTPServer(("127.0.0.1", int(os.environ["TEST_HTTPS_PORT"])), Page)
server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
server.serve_forever()
