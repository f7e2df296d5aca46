"""Benchmarking a volume with fio or dd, on a scratch file of the agent's own."""
