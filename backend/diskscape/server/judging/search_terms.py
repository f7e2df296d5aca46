"""What the search finds on a host. It is stored as lines of text, so that no topology is read to search."""

from collections.abc import Iterator
from typing import NamedTuple

from diskscape.core.sources.capture.text import printable
from diskscape.core.views import TopologyView


class Term(NamedTuple):
    kind: str
    name: str
    details: str = ""
    """A volume's database, roles and volume group, or a share's resource id."""
    sids: str = ""


def write(view: TopologyView) -> str:
    terms = [
        Term(
            "mount",
            each.key,
            " ".join(filter(None, [each.database, *each.roles, "/".join(filter(None, [each.vg, each.lv]))])),
            " ".join(each.sids),
        )
        for each in view.all_volumes
    ]
    terms += [Term("disk", each.name or "") for each in view.disks]
    terms += [Term("disk", it.name or "", it.resource_id or "") for each in view.volumes for it in each.shares]
    terms += [Term("vm", view.vm.name or "")] if view.vm else []
    return "\n".join("\t".join(map(printable, term)) for term in terms if term.name)


def read(text: str) -> Iterator[Term]:
    return (Term(*line.split("\t")) for line in text.split("\n") if line)
