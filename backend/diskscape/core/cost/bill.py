"""All that a host's cost is worked out from, so that new prices need no new evaluation."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from diskscape.core.change.applying import changed
from diskscape.core.cost.billing import Billed, Caveat, billed_stores, caveats
from diskscape.core.cost.pricing import differing
from diskscape.core.evaluate import Judgement


# The server stores these records as JSON lists, so every field added later goes last and needs a default.
class BilledFix(NamedTuple):
    """A fix that changes what is paid for, with the stores that it touches."""

    rule: str
    subject: str
    summary: str
    sids: tuple[str, ...]
    before: list[Billed]
    after: list[Billed]


class Bill(NamedTuple):
    stores: list[Billed]
    fixes: list[BilledFix]
    caveats: list[Caveat]


def bill_of(judgement: Judgement) -> Bill:
    return Bill(billed_stores(judgement.host), list(_fixes(judgement)), caveats(judgement.host))


def _fixes(judgement: Judgement) -> Iterator[BilledFix]:
    """Thousands of volumes may have the same fix, so each is applied once, and to no more of the host than it needs."""
    sides: dict[str, tuple[list[Billed], list[Billed]]] = {}
    for rule, outcome in judgement:
        if (fault := outcome.fault) and (change := fault.fix.change):
            if (key := repr(change)) not in sides:
                host = replace(judgement.host, volumes=judgement.host.volumes if change.shares else ())
                after = changed(host, change, judgement.inputs.policy)
                sides[key] = differing(billed_stores(host), billed_stores(after))
            yield BilledFix(rule, outcome.subject.key, fault.summary, outcome.sids, *sides[key])
