"""The API, its database and its background work. A feature imports only lower ones, and owes work to higher ones."""
