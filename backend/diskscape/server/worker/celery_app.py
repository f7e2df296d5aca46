"""The Celery application, and handing work to it."""

import logging
import queue
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from celery import Celery

from diskscape.server.db.history import record_heartbeat
from diskscape.server.db.owed import Work
from diskscape.server.db.postgresql import end_stalled_sessions
from diskscape.server.db.silence import WORK_SECONDS, answers_within
from diskscape.server.runtime import Runtime
from diskscape.server.worker import jobs

log = logging.getLogger(__name__)

THREADS = 6
TICK_SECONDS = 2
# Ticks that piled up while no worker ran are dropped.
_TICK_EXPIRY_SECONDS = 300
_RUN, _TICK = "diskscape.run", "diskscape.tick"
_MOST_WAITING = 10_000
_GATHER_SECONDS = 0.1


def create_celery(runtime: Runtime) -> Celery:
    redis = runtime.settings.broker_url
    app = Celery("diskscape", set_as_current=False)
    app.conf.update(
        broker_url=redis or "memory://localhost/",
        broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 5}
        if redis
        else {"polling_interval": 0.05},
        broker_connection_max_retries=None,
        beat_max_loop_interval=TICK_SECONDS,
        worker_prefetch_multiplier=4 if redis else 0,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        task_ignore_result=True,
        # The schedule needs no file: what is due is in the database.
        beat_scheduler="diskscape.server.worker.scheduler:QuietScheduler",
        beat_schedule={_TICK: {"task": _TICK, "schedule": TICK_SECONDS, "options": {"expires": _TICK_EXPIRY_SECONDS}}},
    )

    @app.task(name=_RUN, shared=False)
    def run(kind: str, *keys: str) -> None:
        with answers_within(WORK_SECONDS):
            jobs.run(runtime, Work(kind), *keys)

    @app.task(name=_TICK, shared=False)
    def tick() -> None:
        with answers_within(WORK_SECONDS):
            with runtime.transaction() as db:
                end_stalled_sessions(db.connection())
                record_heartbeat(db, runtime.now())
            jobs.tick(runtime)

    return app


@contextmanager
def delivering(runtime: Runtime, app: Celery) -> Iterator[None]:
    """Sends owed work from a thread, so that no request waits for Redis. What is dropped here, beat sends again."""
    waiting: queue.SimpleQueue[tuple[Work, str] | None] = queue.SimpleQueue()

    def send_all() -> None:
        while True:
            gathered = [waiting.get(), *(waiting.get() for _ in range(waiting.qsize()))]
            for kind, *keys in _messages(filter(None, gathered)):
                try:
                    app.send_task(_RUN, args=[str(kind), *keys], retry=False, ignore_result=True)
                except Exception as error:
                    log.warning("could not hand %s to Celery (%s); it stays pending", kind, type(error).__name__)
            if None in gathered:
                return
            time.sleep(_GATHER_SECONDS)

    def deliver(kind: Work, key: str) -> None:
        if waiting.qsize() < _MOST_WAITING:
            waiting.put((kind, key))

    threading.Thread(target=send_all, name="deliver", daemon=True).start()
    runtime.deliver = deliver
    try:
        yield
    finally:
        runtime.deliver = None
        waiting.put(None)


def _messages(works: Iterable[tuple[Work, str]]) -> Iterator[tuple[str, ...]]:
    """Hosts to judge share messages. Other work may be slow, so each piece gets a thread of its own."""
    hosts = []
    for kind, key in dict.fromkeys(works):
        if kind == Work.JUDGE_HOST:
            hosts.append(key)
        else:
            yield kind, key
    for start in range(0, len(hosts), jobs.HOSTS_AT_ONCE):
        yield Work.JUDGE_HOST, *hosts[start : start + jobs.HOSTS_AT_ONCE]
