"""All that a host's cost is worked out from, so that new prices need no new evaluation."""

from collections.abc import Iterator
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
    stores = billed_stores(judgement.host)
    return Bill(stores, list(_fixes(judgement, stores)), caveats(judgement.host))


def _fixes(judgement: Judgement, stores: list[Billed]) -> Iterator[BilledFix]:
    for rule, outcome in judgement:
        if (fault := outcome.fault) and fault.fix.change:
            after = billed_stores(changed(judgement.host, fault.fix.change, judgement.inputs.policy))
            yield BilledFix(rule, outcome.subject.key, fault.summary, outcome.sids, *differing(stores, after))
