"""Which of a new installation's first steps have been taken, going by what they leave behind."""

from pydantic import Field
from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from diskscape.server.db.alerts import Delivery
from diskscape.server.db.audit import AuditEntry
from diskscape.server.db.azure import Subscription
from diskscape.server.db.benchmarks import BenchmarkRun
from diskscape.server.db.golive import Signoff
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState
from diskscape.server.web import Out


class FirstStepsOut(Out):
    imported: bool = Field(description="A host was imported by hand")
    enrolled: bool = Field(description="A host with an agent has been judged")
    azure: bool = Field(description="A subscription has been read")
    mail: bool = Field(description="A mail server has accepted a message that is still in the outbox")
    benchmark: bool = Field(description="A benchmark run is stored")
    golive: bool = Field(description="A go-live has been signed")


def taken(db: Session) -> FirstStepsOut:
    traces = {
        # The host itself does not tell, since an agent may take it over.
        "imported": exists().where(AuditEntry.action == "host.import"),
        "enrolled": exists().where(Host.origin == "agent", HostState.host_id == Host.id),
        "azure": exists().where(Subscription.last_success_at.is_not(None)),
        "mail": exists().where(Delivery.state == "sent", Delivery.channel == "mail"),
        "benchmark": select(BenchmarkRun.id).exists(),
        "golive": select(Signoff.id).exists(),
    }
    return FirstStepsOut.model_validate(db.execute(select(*(each.label(name) for name, each in traces.items()))).one())
