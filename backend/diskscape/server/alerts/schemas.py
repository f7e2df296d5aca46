"""What the alert routes take and give."""

import re
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AwareDatetime, Field, StringConstraints, field_validator, model_validator

from diskscape.core.model.areas import SID_PATTERN
from diskscape.core.model.levels import Environment, Severity
from diskscape.server.accounts.schemas import Landscapes
from diskscape.server.alerts.notification import Tone
from diskscape.server.alerts.webhooks import check_url
from diskscape.server.db.alerts import Channel, DeliveryState, Hold, RecipientKind
from diskscape.server.settings import SmtpSecurity, check_address
from diskscape.server.web import In, Line, Name, Out, RowId, Zone


class TroubleOut(Out):
    unsent: int
    since: datetime
    reason: str
    any_refused: bool


class SmtpOut(Out):
    host: str
    port: int
    security: SmtpSecurity


class HeldOut(Out):
    reason: Hold
    alerts: int


class AlertingOut(Out):
    smtp: SmtpOut | None
    sender: str
    alert_to: list[str] = Field(description="The addresses in DISKSCAPE_ALERT_TO")
    has_readers: bool
    reaches_anyone: bool = Field(description="Whether a webhook is set up, or a mail address and a mail server")
    mail_lacks_server: bool = Field(description="Whether there are mail addresses but no DISKSCAPE_SMTP_URL")
    group_seconds: float
    hour: int = Field(description="The time of the reminder and the weekly digest, in UTC")
    links_to: str
    has_public_url: bool
    held: list[HeldOut]
    trouble: TroubleOut | None


class DeliveryOut(Out):
    id: int
    channel: Channel
    name: str
    state: DeliveryState
    attempts: int
    last_attempt_at: datetime | None
    next_attempt_at: datetime
    last_error: str | None


class MessageOut(Out):
    id: int
    message_id: str
    created_at: datetime
    subject: str
    tone: Tone
    deliveries: list[DeliveryOut]


class MessageDetailOut(MessageOut):
    text: str
    html: str


class MessageChoice(In):
    message_id: RowId | None = Field(None, description="A message's `id`; null for all")


class TestIn(In):
    recipient_id: RowId | None = Field(None, description="null for everyone")


class RecipientIn(In):
    kind: RecipientKind
    name: Annotated[Line, StringConstraints(min_length=1)] = Field(description="The mail address, or a webhook's name")
    url: Annotated[str, StringConstraints(strip_whitespace=True, max_length=4096), AfterValidator(check_url)] | None = (
        Field(None, description="A webhook's URL. It is never shown again; null keeps the present one")
    )
    sids: list[Line] = Field([], max_length=500, description="Empty for all")
    environments: list[Environment] = Field([], max_length=10, description="Empty for all")
    landscapes: Landscapes = None
    least_severity: Literal["warning", "critical"] = "warning"
    alerts: bool = Field(True, description="False for a mail address that gets only the monthly report")
    reminder: bool = False
    digest: bool = False
    monthly_report: bool = Field(False, description="One mail for each of its landscapes, on the first of the month")
    time_zone: Zone | None = Field(None, description="The time zone of its mail. Webhooks are always in UTC")

    @field_validator("sids")
    @classmethod
    def _sids(cls, sids: list[str]) -> list[str]:
        if not all(re.fullmatch(SID_PATTERN, sid.upper()) for sid in sids):
            raise ValueError("a SID is three letters or digits and starts with a letter, such as PRD")
        return sorted({sid.upper() for sid in sids})

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if not self.alerts and (self.reminder or self.digest or not self.monthly_report):
            raise ValueError("a recipient without alerts gets the monthly report, and nothing else")
        if self.kind == "mail":
            check_address(self.name)
            if self.url:
                raise ValueError("only a webhook has a url")
        elif self.monthly_report:
            raise ValueError("only a mail address can get the monthly report")
        elif self.time_zone:
            raise ValueError("only a mail address has a time_zone; webhooks are in UTC")
        elif "://" in self.name:
            raise ValueError("everyone can see a webhook's name, so it must not be its URL")
        return self


class RecipientChange(RecipientIn):
    based_on: Line | None = Field(
        None, description="The `version` that was edited. If it has changed, the answer is 409"
    )


class RecipientOut(Out):
    id: int
    kind: RecipientKind
    name: str
    sids: list[str]
    environments: list[Environment]
    landscapes: list[str] | None = Field(description="Null for all")
    least_severity: Severity
    alerts: bool
    reminder: bool
    digest: bool
    monthly_report: bool
    time_zone: str | None
    version: str
    warning: str | None = Field(description="Names the SIDs that match no system, and therefore cause no alerts")


class WindowIn(In):
    """With neither a system nor a host, it covers everything."""

    system_id: RowId | None = None
    host_id: RowId | None = None
    starts_at: AwareDatetime | None = Field(None, description="null for now")
    ends_at: AwareDatetime
    reason: Name


class WindowOut(Out):
    id: int
    system_id: int | None
    host_id: int | None
    covers: str
    state: Literal["planned", "active", "over"]
    starts_at: datetime
    ends_at: datetime
    reason: str
    made_by: str


class DemoFaultIn(In):
    present: bool


class DemoFaultOut(Out):
    disk: str
    present: bool
