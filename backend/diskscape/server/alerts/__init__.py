"""Tells people of findings, by mail and webhook, through an outbox."""
