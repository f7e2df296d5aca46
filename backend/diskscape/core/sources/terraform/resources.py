"""The resource instances of a plan, and which of them an id that is not known yet can belong to."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from diskscape.core.model.change import UNKNOWN
from diskscape.core.model.grouping import grouped
from diskscape.core.sources.parsing import Json, as_text, child
from diskscape.core.sources.terraform.document import UnusablePlan

MOST_RESOURCES = 12_000
_ACTIONS = ("no-op", "create", "read", "update", "delete", "forget")
_INDEX = r'\[(?:\d+|"(?:[^"\\]|\\.)*")\]'
_REFERENCE = re.compile(rf"([\w-]+)\.([\w-]+)({_INDEX})?")
_NOT_RESOURCES = ("count", "each", "var", "local")


@dataclass(frozen=True, eq=False)
class Resource:
    address: str
    type: str
    name: str
    module: str
    index: object
    before: Json
    """Empty if the plan creates it. `after` is empty if the plan deletes it, and may hold UNKNOWN."""
    after: Json
    is_deleted: bool
    """Both this and `is_created` are true of a replacement."""
    is_created: bool

    @property
    def id(self) -> str:
        """The one that it has today."""
        return id_in(self.before, "id")

    @property
    def is_changed(self) -> bool:
        return self.is_deleted or self.before != self.after

    def changes(self, path: str) -> bool:
        """Whether an update in place changes this attribute, or may."""
        old, new = value_at(self.before, path), value_at(self.after, path)
        return bool(self.before and self.after) and not self.is_deleted and _comparable(old) != _comparable(new)


def _comparable(value: Any) -> Any:
    """Azure ignores letter case, and the provider writes an unset value as null, false or empty text."""
    return value.lower() or None if isinstance(value, str) else value or None


def value_at(values: Any, path: str) -> Any:
    """A block that occurs once is a list of one."""
    for key in path.split("."):
        values = values[0] if isinstance(values, list) and values else values
        if not isinstance(values, dict):
            return UNKNOWN if values is UNKNOWN else None
        values = values.get(key)
    return values


def id_in(values: Json, key: str) -> str:
    return (as_text(values.get(key)) or "").lower()


def members(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def read_resources(plan: Json) -> list[Resource]:
    """`plan` has been stripped."""
    entries = plan.get("resource_changes", [])
    if not isinstance(entries, list) or len(members(entries)) < len(entries):
        raise UnusablePlan("The plan is damaged: resource_changes is not a list of resources.")
    if len(entries) > MOST_RESOURCES:
        raise UnusablePlan(f"The plan has more than {MOST_RESOURCES:,} VMs, disks, attachments and NetApp volumes.")
    return [resource for entry in entries if entry.get("mode") != "data" and (resource := _resource(entry))]


def _resource(entry: Json) -> Resource | None:
    change = child(entry, "change")
    actions = change.get("actions")
    if not (isinstance(actions, list) and actions and all(action in _ACTIONS for action in actions)):
        raise UnusablePlan("The plan has an action that Diskscape does not know. Upgrade Diskscape.")
    is_created, is_deleted = "create" in actions, "delete" in actions
    # What Terraform forgets stays in Azure as it is.
    if "forget" in actions and not is_created:
        return None
    has_before, has_after = is_deleted or not is_created, is_created or not is_deleted
    before = child(change, "before") if has_before else {}
    after = _with_unknown(child(change, "after"), child(change, "after_unknown")) if has_after else {}
    if not entry.get("type") or (has_before and not before) or (has_after and not after):
        raise UnusablePlan("The plan is damaged: a resource lacks its type, or its values before or after the change.")
    address, kind, name, module = (
        as_text(entry.get(key)) or "" for key in ("address", "type", "name", "module_address")
    )
    return Resource(address, kind, name, module, entry.get("index"), before, after, is_deleted, is_created)


def _with_unknown(value: Any, unknown: Any) -> Any:
    """A value that is known only after apply is absent from `after`."""
    if unknown is True:
        return UNKNOWN
    if isinstance(unknown, dict) and unknown:
        known = value if isinstance(value, dict) else {}
        return known | {key: _with_unknown(known.get(key), each) for key, each in unknown.items() if each}
    if isinstance(unknown, list) and isinstance(value, list):
        return [_with_unknown(each, mark) for each, mark in zip(value, [*unknown, *[False] * len(value)], strict=False)]
    return value


class Links:
    """Only the references of the configuration tell whose id an unknown one is, and they lose a computed index."""

    def __init__(self, plan: Json, resources: list[Resource]) -> None:
        new = grouped((it for it in resources if it.is_created), lambda it: (it.module, it.type, it.name))
        self._new = {place: tuple(instances) for place, instances in new.items()}
        self._expressions = dict(_expressions(child(plan, "configuration", "root_module"), ""))

    def candidates(self, resource: Resource, attribute: str, *types: str) -> tuple[Resource, ...]:
        """The new instances that it can mean. None are known where a variable or a local value hides the link."""
        place = (re.sub(_INDEX, "", resource.module), resource.type, resource.name)
        references = child(self._expressions.get(place, {}), attribute).get("references")
        found = [_REFERENCE.match(str(each)) for each in references] if isinstance(references, list) else []
        named = {(each[1], each[2]) for each in found if each and each[1] not in _NOT_RESOURCES}
        if len(named) != 1:
            return ()
        [(kind, name)] = named
        indexes = {each[3] for each in found if each and each[3] and each[1] == kind}
        instances = self._new.get((resource.module, kind, name), ()) if kind in types else ()
        if not indexes:
            return instances
        return tuple(each for each in instances if f"[{json.dumps(each.index, ensure_ascii=False)}]" in indexes)


def _expressions(module: Json, address: str) -> Iterator[tuple[tuple[str, str, str], Json]]:
    for each in members(module.get("resources")):
        if each.get("mode") != "data":
            yield (address, str(each.get("type")), str(each.get("name"))), child(each, "expressions")
    for name in (calls := child(module, "module_calls")):
        yield from _expressions(child(calls, name, "module"), f"{address}.module.{name}".lstrip("."))
