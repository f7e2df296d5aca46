from tests.browser.conftest import browser, page
from tests.diskscape.server.conftest import open_site

__all__ = ["browser", "open_site", "page"]
