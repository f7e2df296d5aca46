"""Load from Azure Monitor, for the period on screen and each hour for production database hosts."""
