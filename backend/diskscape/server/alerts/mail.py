"""Renders a notification as a mail, in text and HTML."""

from base64 import b64decode
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from functools import partial
from typing import Literal
from zoneinfo import ZoneInfo

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from pydantic import BaseModel

from diskscape.server.alerts import zones
from diskscape.server.alerts.notification import Notification
from diskscape.server.db.alerts import Message

_LONGEST_SUBJECT = 250
_POLICY = SMTP.clone(cte_type="7bit")
# A Message-ID that does not fit a line would be encoded, and mail programs would no longer thread by it.
_HEADER_POLICY = _POLICY.clone(max_line_length=998)
_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Attachment(BaseModel):
    """A PDF."""

    name: str
    base64: str


class WithAttachment(Notification):
    """Only a mail can carry one."""

    attachment: Attachment | None = None


def render(message: Message, form: Literal["txt", "html"], zone: ZoneInfo) -> str:
    notification = Notification.model_validate(message.content)
    local = partial(zones.convert, zone=zone, written_at=message.created_at)
    return _TEMPLATES.get_template(f"mail.{form}").render(notification=notification, local=local, zone=zone.key)


def as_bytes(message: Message, sender: str, zone: ZoneInfo) -> bytes:
    subject, mail = zones.convert(message.subject, zone, message.created_at), EmailMessage(_POLICY)
    # "=?" starts an encoded word, by which a host's name could turn into other text.
    mail["Subject"] = subject.replace("=?", "= ?")[:_LONGEST_SUBJECT]
    mail["From"] = Address("Diskscape", addr_spec=sender)
    mail["To"] = [Address(addr_spec=each.name) for each in message.deliveries if each.channel == "mail"]
    mail["Date"] = message.created_at.astimezone(zone)
    mail["Message-ID"] = message.message_id
    if message.replies_to:
        mail["In-Reply-To"] = message.replies_to[0]
        mail["References"] = " ".join(message.replies_to)
    mail["Auto-Submitted"] = "auto-generated"
    mail["X-Auto-Response-Suppress"] = "All"
    mail.set_content(render(message, "txt", zone), cte="quoted-printable")
    mail.add_alternative(render(message, "html", zone), subtype="html", cte="quoted-printable")
    if file := WithAttachment.model_validate(message.content).attachment:
        mail.add_attachment(b64decode(file.base64), "application", "pdf", filename=file.name)
    return mail.as_bytes(policy=_HEADER_POLICY)
