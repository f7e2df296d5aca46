"""The prices in force: read from the Azure Retail Prices API, or uploaded."""
