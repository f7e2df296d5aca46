"""Serves the example landscape, which arrives as a real one does: by enrolment, reports and sweeps."""

import json
import os
import secrets
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from sqlalchemy import select

from diskscape.core.sources.parsing import Json
from diskscape.demo import golives, landscape, outputs
from diskscape.demo.activity_log import add_writers
from diskscape.demo.alerting import CachedLogDisk, mail_sink
from diskscape.demo.azure_metrics import with_a_nightly_data_load
from diskscape.demo.azure_stand_in import AzureStandIn, Fault
from diskscape.demo.benchmarks import add_benchmarks
from diskscape.demo.history import play_history
from diskscape.demo.load import add_load, latest_samples
from diskscape.demo.machine import Machine
from diskscape.demo.prices import made_up_prices
from diskscape.demo.terraform import example_plan
from diskscape.server.accounts import tokens, users
from diskscape.server.db.audit import Actor
from diskscape.server.db.owed import OwedWork
from diskscape.server.operations.data_folder import sole_server
from diskscape.server.runtime import Runtime
from diskscape.server.serve import Address, listen, serve
from diskscape.server.settings import REPORT_INTERVAL, GivenSettings
from diskscape.server.web import API

# With either of these set, the Azure SDK would ask the real metadata address for its region.
REGION_VARIABLES = ("AZURE_REGIONAL_AUTHORITY_NAME", "MSAL_FORCE_REGION")


def run_demo(address: Address) -> None:
    for name in REGION_VARIABLES:
        os.environ.pop(name, None)
    hosts, going_live = landscape.example_hosts(), golives.golive_machines()
    with ExitStack() as stack:
        listener = stack.enter_context(listen(address))
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="diskscape-demo-")))
        machines = [host.machine for host in hosts] + going_live + landscape.machines_without_agent()
        azure = stack.enter_context(closing(AzureStandIn(folder, machines)))
        azure.faults.append(Fault(landscape.FORBIDDEN, 403))
        azure.metrics.schedules["lwpdb01"] = with_a_nightly_data_load
        mail = stack.enter_context(mail_sink())
        settings = GivenSettings(data_dir=folder, **azure.settings(*landscape.SUBSCRIPTIONS), **mail)
        stack.enter_context(sole_server(settings))
        runtime = Runtime.open(settings)
        runtime.is_demo, runtime.demo_fault = True, CachedLogDisk(machines, azure.activity_log)
        runtime.demo_plan = example_plan(machines)
        runtime.demo_prices = made_up_prices(runtime.now().date())
        loader = _Loader(runtime, address.url, hosts, going_live)
        add_writers(runtime, azure.activity_log)
        serve(runtime, address, listener, threading.Thread(target=loader.run, daemon=True).start)


class _Loader:
    def __init__(
        self, runtime: Runtime, url: str, hosts: list[landscape.ExampleHost], going_live: list[Machine]
    ) -> None:
        self._runtime, self._url, self._going_live = runtime, url, going_live
        self._hosts = [*hosts, *map(landscape.ExampleHost, going_live)]
        self._secrets = {host.machine.name: f"dsa_{secrets.token_urlsafe(32)}" for host in self._hosts}
        with runtime.transaction() as db:
            actor = Actor("demo", runtime.now())
            admin, self._password = users.create(db, actor, users.FIRST_ADMIN, "Administrator", "admin")
            admin.password_is_temporary = False
            self._token = tokens.create(db, actor, "Loads the example data", "admin", admin)[1]
            self._accounts = golives.create_accounts(db, actor)
        play_history(runtime, hosts, self._secrets, admin)
        add_benchmarks(runtime, hosts, self._secrets)
        add_load(runtime, [host.machine for host in hosts])

    def run(self) -> None:
        print("Loading the example landscape...", flush=True)
        self._wait_for_work()
        self._enrol_and_report()
        self._wait_for_work()
        self._describe_systems()
        self._wait_for_work()
        self._play_golives()
        print(f"Example data, discarded when you stop it, is at {self._url}")
        print("A go-live takes two people. Besides the administrator there are:")
        for name, account in self._accounts.items():
            print(f"  {name}, whose password is {account.password}")
        print(f"Sign in as {users.FIRST_ADMIN} with the password {self._password}", flush=True)
        while True:
            time.sleep(REPORT_INTERVAL.total_seconds())
            for host in self._hosts:
                if not host.silent_for:
                    self._report(host, latest_samples(host.machine, self._runtime.now()))

    def _enrol_and_report(self) -> None:
        enrolment = self._call("POST", "/enrolment-tokens", self._token, {"name": "Example hosts"})["secret"]
        for host in self._hosts:
            machine = host.machine
            identity = {"hostname": machine.name, "dmi_uuid": machine.vm_id, "resource_id": machine.resource_id}
            self._call("POST", "/enrolments", enrolment, {**identity, "secret": self._secrets[machine.name]})
            if not host.silent_for:
                self._report(host)
        self._report(landscape.ExampleHost(landscape.clone_of(self._hosts[0].machine)))

    def _report(self, host: landscape.ExampleHost, more_files: Mapping[str, str] | None = None) -> None:
        machine = host.machine
        body = outputs.report(machine, self._runtime.now())
        files = {name: text for name, text in body["files"].items() if name not in host.errors}
        files |= more_files or {}
        try:
            self._call("POST", "/reports", self._secrets[machine.name], {**body, "files": files, "errors": host.errors})
        except HTTPError as answer:
            # The clone is refused, and so is its original once a visitor has replaced it.
            if answer.code != 409:
                raise

    def _describe_systems(self) -> None:
        ids = {system["sid"]: system["id"] for system in self._call("GET", "/systems", self._token)["items"]}
        for sid, (settings, database) in landscape.SYSTEMS.items():
            self._call(
                "PATCH", f"/systems/{ids[sid]}", self._token, {**settings, "database_system_id": ids.get(database)}
            )

    def _play_golives(self) -> None:
        golives.GoLives(
            self._call,
            lambda machine, files: self._report(landscape.ExampleHost(machine), files),
            self._wait_for_work,
            {"admin": self._token, **{name: account.token for name, account in self._accounts.items()}},
            self._runtime.now(),
        ).play(self._going_live)

    def _wait_for_work(self) -> None:
        while True:
            with self._runtime.reading() as db:
                if db.scalar(select(OwedWork.key).limit(1)) is None:
                    return
            time.sleep(0.1)

    def _call(self, method: str, path: str, token: str, body: Json | None = None) -> Json:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        request = Request(
            f"{self._url}{API}{path}", json.dumps(body).encode() if body else None, headers, method=method
        )
        with build_opener(ProxyHandler({})).open(request, timeout=60) as answer:
            result: Json = json.loads(answer.read() or "{}")
        return result
