"""The rule catalogue. Each module here that defines `RULE` is a rule; `support` holds what they share."""

import importlib
import pkgutil
from functools import cache

from diskscape.core.rules.support.outcome import Rule


@cache
def catalogue() -> dict[str, Rule]:
    names = (module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg)
    rules: list[Rule] = [importlib.import_module(f"{__name__}.{name}").RULE for name in names]
    return {rule.id: rule for rule in rules}
