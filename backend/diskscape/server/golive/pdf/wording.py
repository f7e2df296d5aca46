"""Times, counts and names as the document writes them."""

from datetime import UTC, datetime

from diskscape.server.golive.schemas import Checklist, Item, ItemFinding, Support, SystemFacts, WaiverOut


def date_and_time(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def done(at: datetime, by: str) -> str:
    """The time comes first, since after a right-to-left name its parts would be reordered."""
    return f"{date_and_time(at)}, by {by}"


def environment(system: SystemFacts) -> str:
    return "QA" if system.environment == "qa" else system.environment.capitalize()


def place(finding: ItemFinding) -> str:
    return " ".join(filter(None, [finding.host, finding.mount or finding.volume]))


def granted(checklist: Checklist) -> list[WaiverOut]:
    return [waiver for waiver in checklist.waivers if waiver.state == "granted"]


def rules_off(checklist: Checklist) -> list[str]:
    return sorted({rule for host in checklist.hosts if host.topology for rule in host.topology.rules_off})


def passed_rules(item: Item) -> list[Support]:
    """The evidence that is a list of rule ids. A sealed record marks it in no other way."""
    return [support for support in item.evidence if support.text.endswith(tuple(item.rules))]
