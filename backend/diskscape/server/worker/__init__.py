"""Runs owed work through Celery, in processes of its own or inside the server."""
