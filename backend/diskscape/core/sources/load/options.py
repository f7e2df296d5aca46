"""What a person can tell about a recording that does not say it itself."""

import re
from datetime import UTC, datetime, tzinfo
from typing import Literal, NamedTuple

DateOrder = Literal["dmy", "mdy"]


class Options(NamedTuple):
    zone: tzinfo = UTC
    """Of the times that name none."""
    date_order: DateOrder | None = None
    interval: int | None = None
    """In seconds, for an iostat without times."""
    start: datetime | None = None
    """When that iostat was started."""
    day: int | None = None
    """The day of the month on which the recording begins, as the name of a sar file tells."""

    def for_file(self, name: str) -> "Options":
        day = re.search(r"sar(?:\d{6})?(\d\d)\b", name)
        return self._replace(day=int(day[1]) if day else None)
