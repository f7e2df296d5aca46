"""Keeps the load of hosts, finds its episodes, and serves both."""
