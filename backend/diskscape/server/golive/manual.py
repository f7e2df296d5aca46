"""The manual items of a system's checklist: the template, with that system's ticks."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.history.seal import sha256
from diskscape.server.db.audit import fields
from diskscape.server.db.golive import ManualItem, Tick
from diskscape.server.golive.facts import Facts
from diskscape.server.golive.schemas import Gap, Item, TickOut
from diskscape.server.golive.states import settled

WORDING = ("title", "description")


def item_id(row: ManualItem) -> str:
    return f"manual-{row.id}"


def template(db: Session) -> list[ManualItem]:
    return list(db.scalars(select(ManualItem).where(ManualItem.active).order_by(ManualItem.id)))


def manual_items(db: Session, facts: Facts) -> list[Item]:
    ticks = {tick.item_id: tick for tick in db.scalars(select(Tick).where(Tick.system_id == facts.system.id))}
    return [settled(_item(row, ticks.get(row.id)), facts.waivers) for row in template(db)]


def _item(row: ManualItem, tick: Tick | None) -> Item:
    wording = fields(row, *WORDING)
    item = Item(id=item_id(row), manual_id=row.id, state="not-applicable", **wording)
    if tick and fields(tick, *WORDING) == wording:
        item.tick = TickOut.model_validate(tick)
    else:
        what = "It was reworded after it was ticked." if tick else "Nobody has ticked it."
        # A waiver holds for these words only, as a tick does.
        key, how = f"tick:{sha256(wording)[:16]}", "Check it, then tick it with a comment."
        item.gaps = [Gap(key=key, what=what, how=how, is_unticked=tick is None)]
    return item
