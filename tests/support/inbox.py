"""A real SMTP server and a webhook receiver, on loopback."""

import asyncio
import email
import email.policy
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.waiting import free_port


def server_context(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)
    return context


class Mail:
    def __init__(self, envelope):
        self.to, self.sender = list(envelope.rcpt_tos), envelope.mail_from
        self.headers = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.subject, self.id = self.headers["Subject"], self.headers["Message-ID"]
        self.text, self.html = (self.headers.get_body([kind]).get_content() for kind in ("plain", "html"))


class Inbox:
    """`refusals` maps an address to the reply for it. While `answering` is clear, a mail is kept but not confirmed."""

    def __init__(self, scheme="smtp", certificate=None, login=None):
        self.mails, self.refusals, self.reply, self.answering = [], {}, "250 OK", threading.Event()
        self.answering.set()
        self.port, self._controller, self._options = free_port(), None, {}
        self.url = f"{scheme}://127.0.0.1:{self.port}"
        if scheme == "smtps":
            self._options["ssl_context"] = server_context(certificate)
        elif scheme == "smtp+starttls":
            self._options |= {"tls_context": server_context(certificate), "require_starttls": True}
        if login:
            # aiosmtpd counts only STARTTLS as encryption.
            self._options |= {"auth_required": scheme != "smtp", "auth_require_tls": scheme == "smtp+starttls"}
            self._options["authenticator"] = lambda *call: AuthResult(
                success=(call[-1].login.decode(), call[-1].password.decode()) == login, handled=False
            )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="localhost", **self._options)
        self._controller.start()

    def stop(self):
        self.answering.set()
        if self._controller:
            self._controller.stop()
        self._controller = None

    @property
    def subjects(self):
        return [mail.subject for mail in self.mails]

    def settings(self, **more):
        return {"smtp_url": self.url, "alert_to": "basis@example.com", **more}

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if self.reply.startswith("250"):
            self.mails.append(Mail(envelope))
        while not self.answering.is_set():
            await asyncio.sleep(0.02)
        return self.reply


class Hook(ThreadingHTTPServer):
    SECRET = "sig-0a1b2c3d"

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), _Receiver)
        self.paths, self.bodies, self.status = [], [], 202
        if certificate:
            self.socket = server_context(certificate).wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}/hook?sig={self.SECRET}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.paths.append(self.path)
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null"))
        self.send_response(self.server.status, f"about {self.path}")
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        """Tests read `paths` instead."""
