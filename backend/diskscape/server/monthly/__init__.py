"""The monthly report of a landscape, as a page, a PDF and a mail."""
