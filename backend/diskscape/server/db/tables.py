"""Every table, for Alembic."""

from diskscape.server.db import accounts, audit, azure, hosts, judging, owed, policy, reports
from diskscape.server.db.base import Base

__all__ = ["Base", "accounts", "audit", "azure", "hosts", "judging", "owed", "policy", "reports"]
