"""Settings, from environment variables that start with DISKSCAPE_."""

from diskscape.server.settings.addresses import SmtpSecurity, SmtpServer, check_address, is_loopback, is_safe_url
from diskscape.server.settings.loading import load_settings
from diskscape.server.settings.model import (
    INTERVALS_UNTIL_STALE,
    PREFIX,
    REPORT_INTERVAL,
    GivenSettings,
    Settings,
    UserRole,
    default_data_dir,
)

__all__ = [
    "INTERVALS_UNTIL_STALE",
    "PREFIX",
    "REPORT_INTERVAL",
    "GivenSettings",
    "Settings",
    "SmtpSecurity",
    "SmtpServer",
    "UserRole",
    "check_address",
    "default_data_dir",
    "is_loopback",
    "is_safe_url",
    "load_settings",
]
