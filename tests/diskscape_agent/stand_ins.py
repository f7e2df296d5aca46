"""Loopback stand-ins for the server, the metadata service and a proxy."""

import contextlib
import gzip
import json
import os
import select
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, HTTPServer

Request = namedtuple("Request", "path headers body")

OPENSSL = shutil.which("openssl") or "openssl"  # Found before the tests narrow PATH.
ENROLLED = {"host_id": 7, "name": "sap01", "landscape": "default"}
HANG_UP = "hang up"


class StandIn(HTTPServer):
    """Gives the queued `answers`, each (status, body[, headers]) or HANG_UP, and then `usual`."""

    def __init__(self, test, usual=(201, ENROLLED), certificate=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.usual = usual
        self.answers = []
        self.requests = []
        self.on_request = lambda: None
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        test.addCleanup(self.stop)

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], OSError):  # A client that distrusts the certificate just hangs up.
            super().handle_error(request, client_address)

    def sent(self, route):
        return [request for request in self.requests if request.path == f"/api/v1/{route}"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        self.server.requests.append(Request(self.path, self.headers, json.loads(body.decode()) if body else None))
        self.server.on_request()
        answer = self.server.answers.pop(0) if self.server.answers else self.server.usual
        if answer == HANG_UP:
            return
        status, document, headers = (*answer, {})[:3]
        content = document if isinstance(document, bytes) else json.dumps(document).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def do_CONNECT(self):
        self.server.requests.append(Request(self.path, self.headers, None))
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as onward:
            self.send_response(200)
            self.end_headers()
            other = {self.connection: onward, onward: self.connection}
            with contextlib.suppress(ConnectionError):
                while True:
                    source = select.select(list(other), [], [])[0][0]
                    data = source.recv(1 << 16)
                    if not data:
                        return
                    other[source].sendall(data)

    def log_message(self, *arguments):
        pass


def make_certificate(folder, name, address="127.0.0.1"):
    """Paths of a new CA's certificate, and of a server key and certificate that it signed."""
    ca, ca_key, leaf, leaf_key = (os.path.join(folder, f"{name}-{part}.pem") for part in ("ca", "cak", "leaf", "key"))
    new = [OPENSSL, "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"]
    authority = ["-subj", f"/CN={name} CA", "-keyout", ca_key, "-out", ca, "-addext", "keyUsage=keyCertSign"]
    server = ["-subj", f"/CN={name}", "-keyout", leaf_key, "-out", leaf, "-CA", ca, "-CAkey", ca_key]
    server += ["-addext", f"subjectAltName=IP:{address}", "-addext", "basicConstraints=CA:FALSE"]
    for arguments in (authority, server):
        subprocess.check_output(new + arguments, stderr=subprocess.STDOUT)
    with open(leaf, "ab") as both, open(leaf_key, "rb") as key:
        both.write(key.read())
    return ca, leaf
