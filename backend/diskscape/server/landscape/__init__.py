"""The read side: systems, findings and hosts as the dashboard shows them."""
