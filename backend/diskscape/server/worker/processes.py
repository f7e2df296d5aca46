"""Starts Celery's worker and beat: as processes of their own, or as threads of the server."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from celery import Celery
from celery.beat import Service
from celery.signals import setup_logging
from celery.worker import WorkController

from diskscape.server.alerts.tasks import resume_after_start
from diskscape.server.azure.schedule import owe_all_sweeps
from diskscape.server.db.owed import release_all
from diskscape.server.db.postgresql import wait_for_locks
from diskscape.server.errors import Conflict, Invalid
from diskscape.server.judging.tasks import owe_judging_after_upgrade
from diskscape.server.runtime import Runtime
from diskscape.server.worker.celery_app import THREADS, create_celery, delivering
from diskscape.server.worker.scheduler import QuietScheduler

_START_SECONDS = _STOP_SECONDS = 30
_WORKER: dict[str, Any] = {
    "pool_cls": "threads",
    "concurrency": THREADS,
    "without_heartbeat": True,
    "without_mingle": True,
    "without_gossip": True,
}


def run_worker(runtime: Runtime) -> None:
    app = _on_redis(runtime, "worker")
    _catch_up(runtime)
    gc.freeze()
    # Judging a host makes thousands of objects that die with it, and by default each 700 start a collection.
    gc.set_threshold(20_000)
    # After each query a thread waits this long for the one that reads load, and a mail takes hundreds of queries.
    sys.setswitchinterval(0.001)
    with delivering(runtime, app):
        worker = app.Worker(quiet=True, **_WORKER)
        worker.start()
    if worker.exitcode:
        raise Conflict("The worker has stopped early. Its log says why.")


def run_beat(runtime: Runtime) -> None:
    _on_redis(runtime, "beat").start(["--quiet", "beat"])


@contextmanager
def beside_the_server(runtime: Runtime) -> Iterator[None]:
    """With Redis the server only hands work over. Without, it does the work too."""
    app = create_celery(runtime)
    with ExitStack() as stack:
        stack.enter_context(delivering(runtime, app))
        if not runtime.settings.redis_url:
            with runtime.transaction() as db:
                release_all(db, runtime.now())
            stack.enter_context(_embedded(app))
            _catch_up(runtime)
        yield


def _on_redis(runtime: Runtime, command: str) -> Celery:
    if not runtime.settings.redis_url:
        raise Invalid(
            f"diskscape {command} needs DISKSCAPE_REDIS_URL. Without it, diskscape serve does this work itself."
        )
    # Celery leaves logging alone if anything listens to this signal.
    setup_logging.connect(lambda **_: None, weak=False)
    app = create_celery(runtime)
    app.set_default()
    return app


def _catch_up(runtime: Runtime) -> None:
    """A start may bring new rules, or mended settings for Azure or mail."""
    with runtime.transaction() as db:
        wait_for_locks(db.connection())
        owe_judging_after_upgrade(db, runtime.now())
        owe_all_sweeps(db, runtime.settings, runtime.now())
    with runtime.transaction() as db:
        wait_for_locks(db.connection())
        resume_after_start(db, runtime.now())


@contextmanager
def _embedded(app: Celery) -> Iterator[None]:
    app.set_default()
    ready = threading.Event()
    worker = WorkController(app=app, ready_callback=lambda _: ready.set(), **_WORKER)
    thread = threading.Thread(target=worker.start, name="celery", daemon=True)
    thread.start()
    if not ready.wait(_START_SECONDS):
        raise RuntimeError("the built-in Celery worker did not start")
    beat = Service(app, max_interval=1, scheduler_cls=QuietScheduler)
    threading.Thread(target=beat.start, name="beat", daemon=True).start()
    try:
        yield
    finally:
        beat.stop(wait=True)
        worker.stop()
        thread.join(_STOP_SECONDS)
