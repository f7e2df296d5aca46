"""The first steps, and the search. That reads names and each host's search terms, so that no topology is scanned."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import get_args

from sqlalchemy import ColumnElement, exists, func, literal, or_, select
from sqlalchemy.orm import Session

from diskscape.server.accounts.auth import Caller
from diskscape.server.db.alerts import Delivery
from diskscape.server.db.audit import AuditEntry
from diskscape.server.db.azure import IS_LISTED, Subscription, Vm
from diskscape.server.db.benchmarks import BenchmarkRun
from diskscape.server.db.golive import Signoff
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState, Membership, SystemState
from diskscape.server.db.policy import System
from diskscape.server.db.text_search import has_text
from diskscape.server.judging import search_terms
from diskscape.server.search.schemas import FirstStepsOut, Hit, SearchOut, TermKind

MOST_OF_A_KIND = 6
# One more than is shown tells whether there are more.
_ENOUGH = MOST_OF_A_KIND + 1
# A host can hold all the words without any one of its terms doing so.
_MOST_HOSTS_READ = 50
# It may be part of an address from the Azure portal.
_RESOURCE_ID = re.compile(r"/subscriptions/.*/providers/microsoft\.compute/(?:virtualmachines/[^/]+|disks/([^/]+))")


def first_steps(caller: Caller) -> FirstStepsOut:
    """Goes by what each step leaves behind."""
    traces = {
        # The host itself does not tell, since an agent may take it over.
        "imported": exists().where(AuditEntry.action == "host.import"),
        "enrolled": exists().where(
            Host.origin == "agent", HostState.host_id == Host.id, HostState.report_id.is_not(None)
        ),
        "estate": exists().where(
            Vm.resource_id == Host.resource_id,
            HostState.host_id == Host.id,
            Vm.subscription_id == Subscription.id,
            IS_LISTED,
        ),
        "azure": exists().where(Subscription.last_success_at.is_not(None)),
        "mail": exists().where(Delivery.state == "sent", Delivery.channel == "mail"),
        "benchmark": select(BenchmarkRun.id).exists(),
        "golive": select(Signoff.id).exists(),
    }
    with caller.reading() as db:
        return FirstStepsOut(**{name: bool(db.scalar(select(trace))) for name, trace in traces.items()})


def search(caller: Caller, text: str) -> SearchOut:
    """Each word must be in the thing's name or details, or else in the name or a SID of its host."""
    if not (words := [_as_stored(word) for word in text.casefold().split()]):
        return SearchOut(items=[], more=False)
    with caller.reading() as db:
        held, is_cut_short = _held_by_hosts(db, words)
        groups = [_systems(db, words), _hosts(db, words), *held]
        items = [hit for group in groups for hit in group[:MOST_OF_A_KIND]]
        sids = _sids_of(db, [hit.host_id for hit in items if hit.host_id])
        for hit in items:
            hit.sids = sids[hit.host_id]
        _add_disk_keys(db, [hit for hit in items if hit.kind == "disk"])
    return SearchOut(items=items, more=is_cut_short or any(len(group) > MOST_OF_A_KIND for group in groups))


def _as_stored(word: str) -> str:
    word = word.strip("\"',") or word
    if found := _RESOURCE_ID.search(word):
        # A managed disk is known by its name.
        return found[1] or found[0]
    # A shell completes a mount with a slash at its end.
    return word.rstrip("/") or "/"


def _systems(db: Session, words: list[str]) -> list[Hit]:
    columns = (System.sid, System.description)
    query = (
        select(System)
        .join(SystemState)
        .where(*(or_(*(has_text(column, word) for column in columns)) for word in words))
        .order_by(func.lower(System.sid).not_in(words), System.sid, System.id)
    )
    return [
        Hit(kind="system", name=each.sid, landscape=each.landscape, system_id=each.id, description=each.description)
        for each in db.scalars(query.limit(_ENOUGH))
    ]


def _names_host(word: str) -> ColumnElement[bool]:
    if word.startswith("/subscriptions/"):
        # Whole parts only, or the id of db1 would find db10 too.
        return has_text(Host.resource_id + literal("/"), f"{word}/")
    of_sid = select(Membership.host_id).join(System).where(System.sid == word.upper())
    return has_text(Host.name, word) | Host.id.in_(of_sid)


def _hosts(db: Session, words: list[str]) -> list[Hit]:
    query = (
        select(Host)
        .where(*map(_names_host, words))
        .order_by(func.lower(Host.name).not_in(words), Host.retired_at.is_not(None), Host.name, Host.id)
    )
    return [_on_host(host, "host", host.name) for host in db.scalars(query.limit(_ENOUGH))]


def _on_host(host: Host, kind: str, name: str, description: str = "") -> Hit:
    where = {"landscape": host.landscape, "host_id": host.id, "host": host.name, "retired": bool(host.retired_at)}
    return Hit.model_validate({"kind": kind, "name": name, "description": description, **where})


def _in_terms(word: str) -> ColumnElement[bool]:
    terms: ColumnElement[str] = HostState.search_terms.expression
    # Every host has lines that begin with "disk", which does not make each a hit for that word.
    for kind in get_args(TermKind):
        if word in kind:
            terms = func.replace(terms, f"{kind}\t", "\t")
    return has_text(terms, word)


def _held_by_hosts(db: Session, words: list[str]) -> tuple[list[list[Hit]], bool]:
    """The hits of each kind, whole names first, and whether some hosts were left unread."""
    has_whole_name = or_(*(has_text(HostState.search_terms, f"\t{word}\t") for word in words))
    query = (
        select(Host, HostState.search_terms)
        .join(HostState)
        .where(Host.retired_at.is_(None), or_(*map(_in_terms, words)))
        .order_by(~has_whole_name, Host.name, Host.id)
    )
    if len(words) > 1:
        query = query.where(*(_names_host(word) | _in_terms(word) for word in words))
    rows = db.execute(query.limit(_MOST_HOSTS_READ)).all()
    sids = _sids_of(db, [host.id for host, _ in rows])
    hits = [hit for host, terms in rows for hit in _hits_on(host, sids[host.id], terms, words)]
    hits.sort(key=lambda hit: hit.name.casefold() not in words)
    return [[hit for hit in hits if hit.kind == kind] for kind in get_args(TermKind)], len(rows) == _MOST_HOSTS_READ


def _hits_on(host: Host, sids: list[str], terms: str, words: list[str]) -> Iterator[Hit]:
    own_words = [word for word in words if word not in host.name.casefold() and word.upper() not in sids]
    wanted_sids = {word.upper() for word in words} & set(sids)
    for term in search_terms.read(terms):
        text = f"{term.name} {term.details}".casefold()
        is_hit = all(word in text for word in own_words) and any(word in text for word in words)
        # On a host with several SIDs, "ed1 log" does not mean the log of another.
        is_of_other = bool(wanted_sids and term.sids) and wanted_sids.isdisjoint(term.sids.split())
        # A VM that is named like its host has been found already.
        if is_hit and not is_of_other and (term.kind != "vm" or term.name.casefold() != host.name.casefold()):
            yield _on_host(host, term.kind, term.name, term.details if term.kind == "mount" else "")


def _sids_of(db: Session, host_ids: list[int]) -> defaultdict[int | None, list[str]]:
    links = select(Membership.host_id, System.sid).join(System).where(Membership.host_id.in_(host_ids))
    sids: defaultdict[int | None, list[str]] = defaultdict(list)
    for host_id, sid in db.execute(links.order_by(System.sid)):
        sids[host_id].append(sid)
    return sids


def _add_disk_keys(db: Session, disks: list[Hit]) -> None:
    shown = select(HostState.host_id, HostState.topology).where(HostState.host_id.in_({hit.host_id for hit in disks}))
    keys = {
        (host_id, disk["name"]): disk["key"]
        for host_id, topology in db.execute(shown)
        for disk in (topology or {}).get("disks", ())
    }
    for hit in disks:
        hit.disk_key = keys.get((hit.host_id or 0, hit.name))
