"""Sends prepared requests over loopback, as cheaply as Python can."""

import http.client
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

SENDERS = 8


def connect(port):
    return closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120))


def request(connection, method, path, token, body=None, **headers):
    connection.request(method, f"/api/v1{path}", body, {"Authorization": f"Bearer {token}", **headers})
    answer = connection.getresponse()
    text = answer.read()
    assert answer.status < 300, (path, answer.status, text)
    return text


def post_report(connection, secret, packed):
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    request(connection, "POST", "/reports", secret, packed, **headers)


def prepare(agents):
    return [(agent.secret, agent.packed()) for agent in agents]


def post_all(port, reports):
    def send(share):
        with connect(port) as connection:
            for report in share:
                post_report(connection, *report)

    with ThreadPoolExecutor(SENDERS) as pool:
        list(pool.map(send, [reports[start::SENDERS] for start in range(SENDERS)]))


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def p95(samples):
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]
