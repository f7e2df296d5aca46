"""Pages through wide rows."""

from sqlalchemy.orm import InstrumentedAttribute

from diskscape.server.web import Paging, Selection


def by_key(paging: Paging, query: Selection, key: InstrumentedAttribute[int]) -> Selection:
    """Sorts keys alone, and reads whole only the rows of the page."""
    return query.where(key.in_(paging.of(query.with_only_columns(key)).correlate(None)))
