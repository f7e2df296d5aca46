"""Hands one mail to the SMTP server."""

import smtplib
import socket
import ssl
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

from diskscape.server.alerts import mail
from diskscape.server.alerts.failure import Failure
from diskscape.server.alerts.tls import trusting
from diskscape.server.db.alerts import Message
from diskscape.server.settings import Settings, SmtpServer

# Shorter than a lease, which is renewed between the steps.
TIMEOUT_SECONDS = 30
_CLOSING, _SIGN_IN_FIRST, _TOO_MANY_RECIPIENTS = 421, 530, 552


def send(
    settings: Settings, message: Message, addresses: Sequence[str], keep_alive: Callable[[], None]
) -> dict[str, Failure]:
    """Returns the addresses that did not get it."""
    if (server := settings.smtp) is None:
        return dict.fromkeys(addresses, Failure("DISKSCAPE_SMTP_URL is not set."))
    content, failures = mail.as_bytes(message, settings.sender), {}
    try:
        context = None if server.security == "none" else trusting(settings.smtp_ca_file)
        with closing(connect(server, context)) as client:
            for step in greetings(client, server, context, settings.sender):
                keep_alive()
                step()
            for address in addresses:
                keep_alive()
                code, reply = client.rcpt(address)
                if code in (_CLOSING, _SIGN_IN_FIRST):
                    raise smtplib.SMTPResponseException(code, reply)
                if code >= 300:
                    is_final = code >= 500 and code != _TOO_MANY_RECIPIENTS
                    failures[address] = Failure(f"The mail server refused the address: {_said(code, reply)}", is_final)
            if len(failures) < len(addresses):
                keep_alive()
                _expect_ok(client.data(content), smtplib.SMTPDataError)
            with suppress(OSError):
                client.quit()
    except OSError as error:
        return dict.fromkeys(addresses, explain(error, server)) | failures
    return failures


def connect(server: SmtpServer, context: ssl.SSLContext | None) -> smtplib.SMTP:
    # Left to itself, smtplib would ask DNS for this machine's name, with no time limit.
    name = socket.gethostname()
    if server.security == "tls":
        return smtplib.SMTP_SSL(server.host, server.port, name, timeout=TIMEOUT_SECONDS, context=context)
    return smtplib.SMTP(server.host, server.port, name, timeout=TIMEOUT_SECONDS)


def greetings(
    client: smtplib.SMTP, server: SmtpServer, context: ssl.SSLContext | None, sender: str
) -> list[Callable[[], object]]:
    steps: list[Callable[[], object]] = [client.ehlo_or_helo_if_needed]
    if server.security == "starttls":
        steps += [lambda: client.starttls(context=context), client.ehlo_or_helo_if_needed]
    if server.user:
        steps.append(lambda: client.login(server.user, server.password))
    return [*steps, lambda: _expect_ok(client.mail(sender), smtplib.SMTPResponseException)]


def _expect_ok(answer: tuple[int, bytes], error: type[smtplib.SMTPResponseException]) -> None:
    if answer[0] != 250:
        raise error(*answer)


def _said(code: int, reply: bytes | str) -> str:
    return f"{code} {reply.decode(errors='replace') if isinstance(reply, bytes) else reply}"


def explain(error: OSError, server: SmtpServer) -> Failure:
    """What a change of settings can mend is never final, so that no mail is given up over it."""
    name = f"The mail server {server.host}:{server.port}"
    if isinstance(error, smtplib.SMTPResponseException):
        said = _said(error.smtp_code, error.smtp_error)
        if isinstance(error, smtplib.SMTPAuthenticationError):
            return Failure(f"{name} refused the user and password in DISKSCAPE_SMTP_URL: {said}")
        return Failure(f"{name} answered: {said}", isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500)
    if isinstance(error, ssl.SSLCertVerificationError):
        advice = "For a private CA, set DISKSCAPE_SMTP_CA_FILE."
        return Failure(f"{name} has a certificate that is not trusted ({error.verify_message}). {advice}")
    if isinstance(error, ssl.SSLError | smtplib.SMTPNotSupportedError):
        return Failure(f"{name} does not offer what DISKSCAPE_SMTP_URL asks for: {error}")
    return Failure(f"{name} could not be reached: {error.strerror or error}")
