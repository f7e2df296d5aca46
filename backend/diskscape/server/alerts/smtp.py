"""Hands one mail to the SMTP server."""

import re
import smtplib
import socket
import ssl
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from zoneinfo import ZoneInfo

from diskscape.server.alerts import mail, oauth
from diskscape.server.alerts.outbox import Failure
from diskscape.server.db.alerts import Message
from diskscape.server.settings import Settings, SmtpServer
from diskscape.server.settings.addresses import trusting

# Shorter than a lease, which is renewed between the steps.
TIMEOUT_SECONDS = 30
_SIGNED_IN, _GO_ON = 235, 334
_CLOSING, _SIGN_IN_FIRST, _TOO_MANY_RECIPIENTS = 421, 530, 552
# Exchange checks the sender's rights and quota only once it has the whole mail.
_OF_SENDER = re.compile(r"SendAsDenied|\b5\.7\.60\b|\b5\.2\.252\b")
_OVER_QUOTA = re.compile(r"SubmissionQuotaExceeded")
_NO_PASSWORDS = re.compile(r"basic authentication", re.IGNORECASE)


def send(
    settings: Settings, message: Message, addresses: Sequence[str], zone: ZoneInfo, keep_alive: Callable[[], None]
) -> dict[str, Failure]:
    """Returns the addresses that did not get it."""
    if (server := settings.smtp) is None:
        return dict.fromkeys(addresses, Failure("DISKSCAPE_SMTP_URL is not set."))
    content, failures, is_shown = mail.as_bytes(message, settings.sender, zone), {}, False
    try:
        with session(settings, server, keep_alive) as client:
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
                is_shown = True
                _expect_ok(client.data(content), smtplib.SMTPDataError)
    except OSError as error:
        return dict.fromkeys(addresses, explain(error, server, is_shown)) | failures
    return failures


@contextmanager
def session(settings: Settings, server: SmtpServer, keep_alive: Callable[[], None]) -> Iterator[smtplib.SMTP]:
    """A connection on which the server has accepted the sender."""
    context = None if server.security == "none" else trusting(settings.smtp_ca_file)
    connect = partial(smtplib.SMTP_SSL, context=context) if server.security == "tls" else smtplib.SMTP
    token = oauth.access_token(settings)
    keep_alive()
    # Left to itself, smtplib would ask DNS for this machine's name, with no time limit.
    with closing(connect(server.host, server.port, socket.gethostname(), timeout=TIMEOUT_SECONDS)) as client:
        steps: list[Callable[[], object]] = [client.ehlo_or_helo_if_needed]
        if server.security == "starttls":
            steps += [lambda: client.starttls(context=context), client.ehlo_or_helo_if_needed]
        if token:
            steps.append(lambda: _sign_in_with_token(client, settings, server.user, token))
        elif server.user:
            steps.append(lambda: client.login(server.user, server.password))
        steps.append(lambda: _expect_ok(client.mail(settings.sender), smtplib.SMTPResponseException))
        for step in steps:
            keep_alive()
            step()
        yield client
        with suppress(OSError):
            client.quit()


def _sign_in_with_token(client: smtplib.SMTP, settings: Settings, mailbox: str, token: str) -> None:
    # The token goes on a line of its own, as it is longer than a command may be.
    code, reply = client.docmd("AUTH", "XOAUTH2")
    if code == _GO_ON:
        code, reply = client.docmd(b64encode(f"user={mailbox}\1auth=Bearer {token}\1\1".encode()).decode())
    if code == _GO_ON:
        # Some servers give the details of a refusal first, and wait for an empty line.
        code, reply = client.docmd("")
    if code != _SIGNED_IN:
        oauth.forget_token(settings)
        advice = "Check that the application has SMTP.SendAsApp and access to the mailbox, and that SMTP AUTH is on."
        raise oauth.SignInFailed(
            f"The mail server refused the OAuth token for {mailbox}. {advice} It said: {_said(code, reply)}"
        )


def _expect_ok(answer: tuple[int, bytes], error: type[smtplib.SMTPResponseException]) -> None:
    if answer[0] != 250:
        raise error(*answer)


def _said(code: int, reply: bytes | str) -> str:
    return f"{code} {reply.decode(errors='replace') if isinstance(reply, bytes) else reply}"


def explain(error: OSError, server: SmtpServer, is_shown: bool = False) -> Failure:
    """What a change of settings can mend is never final, so that no mail is given up over it."""
    name = f"The mail server {server.host}:{server.port}"
    if isinstance(error, oauth.SignInFailed):
        return Failure(str(error))
    if isinstance(error, smtplib.SMTPResponseException):
        said = _said(error.smtp_code, error.smtp_error)
        if isinstance(error, smtplib.SMTPAuthenticationError):
            advice = " If it wants OAuth, set DISKSCAPE_SMTP_OAUTH_TOKEN_URL." if _NO_PASSWORDS.search(said) else ""
            return Failure(f"{name} refused the user and password in DISKSCAPE_SMTP_URL.{advice} It said: {said}")
        if _OF_SENDER.search(said):
            advice = "Correct DISKSCAPE_SMTP_FROM, or give the mailbox that signs in the right to send as it."
            return Failure(f"{name} refused the sender. {advice} It said: {said}")
        is_of_message = is_shown and error.smtp_code != _SIGN_IN_FIRST and not _OVER_QUOTA.search(said)
        return Failure(f"{name} answered: {said}", is_of_message and error.smtp_code >= 500, is_of_message)
    if isinstance(error, ssl.SSLCertVerificationError):
        advice = "For a private CA, set DISKSCAPE_SMTP_CA_FILE."
        return Failure(f"{name} has a certificate that is not trusted ({error.verify_message}). {advice}")
    if isinstance(error, ssl.SSLError | smtplib.SMTPNotSupportedError):
        return Failure(f"{name} does not offer what DISKSCAPE_SMTP_URL asks for: {error}")
    return Failure(f"{name} could not be reached: {error.strerror or error}", is_of_message=is_shown)
