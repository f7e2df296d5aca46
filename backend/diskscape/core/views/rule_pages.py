"""The catalogue as people read it. The dashboard, `diskscape rules` and docs/rules.md all show these pages."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, get_args

from diskscape.core.model.levels import Severity
from diskscape.core.policy.model import Setting
from diskscape.core.rules import catalogue
from diskscape.core.rules.support.rule import Group, Rule

_INTRODUCTION = """\
# Rules

This page is written by `make docs` from the files in `backend/diskscape/core/rules/`. `diskscape rules ID` prints one
rule. [How a host is checked](checks.md) explains statuses, roles and limits. [Policy](policy.md) says how to turn a
rule off or change its severity or its settings.
"""


@dataclass(frozen=True)
class RulePage:
    id: str
    version: int
    title: str
    group: Group
    fails_when: str
    severities: list[Severity]
    severity: str
    """In words, with when each applies."""
    why: str
    cure: str
    notes: tuple[str, ...]
    table: tuple[tuple[str, ...], ...]
    """Its first row holds the headings."""
    reference: str
    settings: tuple[Setting, ...]
    waivable: bool
    confirmable: bool
    """Whether an operator can close a finding by confirming that it is as intended."""
    disk_mark: str | None


def rule_pages() -> dict[str, RulePage]:
    return {rule.id: _page(rule) for rule in catalogue().values()}


def _page(rule: Rule) -> RulePage:
    values: dict[str, Any] = vars(rule) | {
        "severities": list(rule.severities),
        "severity": "; ".join(f"{level} ({when})" if when else level for level, when in rule.severities.items()),
        "confirmable": rule.is_confirmable,
    }
    return RulePage(**{field.name: values[field.name] for field in fields(RulePage)})


def as_manual(pages: Sequence[RulePage]) -> str:
    overview = [[f"[`{page.id}`](#{page.id})", page.title, ", ".join(page.severities)] for page in pages]
    parts = [_INTRODUCTION, _table([["Id", "Finds", "Severity"], *overview])]
    for group in get_args(Group):
        parts += [f"## {group}\n", *(as_markdown(page) for page in pages if page.group == group)]
    return "\n".join(parts)


def as_markdown(page: RulePage) -> str:
    facts = {"Fails when": page.fails_when, "Severity": page.severity, "Why": page.why, "Fix": page.cure}
    lines = [*(f"- **{name}:** {text}" for name, text in facts.items()), f"- **Source:** <{page.reference}>"]
    settings = [[f"`{each.key}`", f"{each.default:g}", each.meaning] for each in page.settings]
    parts = [f"### {page.id}\n", "\n".join(lines) + "\n", *(f"{note}\n" for note in page.notes)]
    parts += [_table([[cell.replace("*", r"\*") for cell in row] for row in page.table])] if page.table else []
    parts += [_table([["Policy setting", "Default", "Meaning"], *settings])] if settings else []
    return "\n".join(parts)


def _table(rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])
