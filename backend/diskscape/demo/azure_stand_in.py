"""Stands in for Azure Resource Manager and its login service, over HTTPS on loopback, for the real SDK to call."""

import json
import re
import secrets
import ssl
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from diskscape.core.sources.parsing import Json
from diskscape.demo import arm_bodies
from diskscape.demo.activity_log import ActivityLog
from diskscape.demo.azure_metrics import Metrics
from diskscape.demo.certificate import write_certificate
from diskscape.demo.machine import Machine, NetAppVolume

_TENANT = "22222222-0000-4000-8000-000000000000"
_CODES = {
    401: "InvalidAuthenticationToken",
    403: "AuthorizationFailed",
    404: "ResourceNotFound",
    429: "OperationNotAllowed",
}
Answer = tuple[int, Json, dict[str, str]]
Listing = Sequence[Json | Callable[[], Json]]
"""An item that is a function is made only for its own page."""
Route = Callable[[str, dict[str, str], list[Machine]], Listing | Json | None]
"""Takes the path in lower case, the query and the subscription's machines. A listing is paged, and None is a 404."""


@dataclass
class Fault:
    """Answers with an error to every request whose address matches."""

    address: str
    status: int
    code: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    message: str = "The stand-in for Azure refuses this request."

    @property
    def answer(self) -> Answer:
        code = self.code or _CODES.get(self.status, "InternalServerError")
        return (
            self.status,
            {"error": {"code": code, "message": self.message}},
            self.headers,
        )


class AzureStandIn:
    """Change `machines`, `faults` or `routes` at any time; the next request sees it."""

    def __init__(self, folder: Path, machines: list[Machine], page_size: int = 50) -> None:
        self.machines, self.page_size = machines, page_size
        self.faults: list[Fault] = []
        self.requests: list[str] = []
        self.activity_log = ActivityLog()
        self.metrics = Metrics()
        self.routes: dict[str, Route] = {
            r"/microsoft\.insights/metrics$": self.metrics,
            r"/microsoft\.insights/eventtypes/management/values$": self.activity_log.listing,
            r"/microsoft\.workloads/": _sap_listing,
            r"/resourcegroups/[^/]+/providers/microsoft\.compute/[^/]+/[^/]+$": _resource,
            r"/microsoft\.(netapp|storage)/(?!.*/providers/)": lambda path, *_: _share_listing(path, self.machines),
            r"/(virtualmachines|disks|networkinterfaces|skus)$": _listing,
        }
        """By a pattern of the path."""
        self._secret, self._token = secrets.token_hex(), secrets.token_hex()
        self._certificate, key = write_certificate(folder)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self._certificate, key)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def secrets(self) -> tuple[str, str]:
        """The client secret that it wants, and the access token that it gives."""
        return self._secret, self._token

    def settings(self, *subscriptions: str) -> dict[str, Any]:
        """What makes Diskscape sweep this stand-in and nothing else."""
        return {
            "azure_subscriptions": ",".join(subscriptions),
            "azure_tenant_id": _TENANT,
            "azure_client_id": "diskscape",
            "azure_client_secret": self._secret,
            "azure_arm_url": self.url,
            "azure_authority_url": self.url,
            "azure_ca_file": str(self._certificate),
        }

    def answer(self, method: str, address: str, authorization: str | None, form: dict[str, str]) -> Answer:
        path, query = urlsplit(address).path.lower(), dict(parse_qsl(urlsplit(address).query))
        if path.startswith(f"/{_TENANT}/"):
            return self._login(method, form)
        self.requests.append(f"{method} {address}")
        if authorization != f"Bearer {self._token}":
            return Fault(address, 401).answer
        if fault := next((fault for fault in self.faults if re.search(fault.address, address, re.IGNORECASE)), None):
            return fault.answer
        machines = [machine for machine in self.machines if path.startswith(f"/subscriptions/{machine.subscription}/")]
        route = next((route for pattern, route in self.routes.items() if re.search(pattern, path)), None)
        if route is None or (items := route(path, query, machines)) is None:
            return Fault(address, 404).answer
        if isinstance(items, dict):
            return 200, items, {}
        start = int(query.get("skip", 0))
        end = start + self.page_size
        link = {"nextLink": f"{self.url}{path}?{urlencode({**query, 'skip': end})}"} if end < len(items) else {}
        return 200, {"value": [each() if callable(each) else each for each in items[start:end]], **link}, {}

    def _login(self, method: str, form: dict[str, str]) -> Answer:
        base = f"{self.url}/{_TENANT}"
        if method == "GET":
            endpoints = {f"{name}_endpoint": f"{base}/oauth2/v2.0/{name}" for name in ("authorization", "token")}
            return 200, {"issuer": f"{base}/v2.0", **endpoints}, {}
        if form.get("client_secret") != self._secret:
            return 401, {"error": "invalid_client", "error_description": "The client secret is wrong."}, {}
        return 200, {"access_token": self._token, "token_type": "Bearer", "expires_in": 3600}, {}


def _resource(path: str, _: dict[str, str], machines: list[Machine]) -> Json | None:
    bodies = (body for each in machines for body in (arm_bodies.vm(each, status=True), *arm_bodies.disks(each)))
    return next((body for body in bodies if body["id"].lower() == path), None)


def _listing(path: str, query: dict[str, str], machines: list[Machine]) -> Listing:
    match path.rpartition("/")[2]:
        case "virtualmachines":
            status = "statusOnly" in query
            return [partial(arm_bodies.vm, each, configuration=not status, status=status) for each in machines]
        case "disks":
            owned = ((each, disk) for each in machines for disk in (each.os_disk, *each.disks, *each.detached))
            return [partial(arm_bodies.managed_disk, *each) for each in owned]
        case "networkinterfaces":
            return [partial(arm_bodies.nic, each) for each in machines]
    return arm_bodies.skus()


def _sap_listing(path: str, _: dict[str, str], machines: list[Machine]) -> Listing:
    registered = [(each, each.sap_instance) for each in machines if each.sap_instance]
    if "/resourcegroups/" not in path:
        return list({body["id"]: body for body in (arm_bodies.sap_system(*each) for each in registered)}.values())
    instances = (arm_bodies.sap_instance(*each) for each in registered)
    return [body for body in instances if body["id"].lower().rpartition("/")[0] == path]


def _share_listing(path: str, machines: list[Machine]) -> Listing | None:
    """Azure has the shares that some machine holds, and the accounts and pools that these need."""
    netapp = (arm_bodies.netapp_account, arm_bodies.netapp_pool, arm_bodies.netapp_volume)
    bodies = {
        body["id"].lower(): body
        for machine in machines
        for share in machine.shares.values()
        for body in (
            [describe(share) for describe in netapp]
            if isinstance(share, NetAppVolume)
            else [arm_bodies.storage_account(share), arm_bodies.file_share(share)]
        )
    }
    if "/resourcegroups/" not in path:
        bodies = {re.sub("/resourcegroups/[^/]+", "", key): body for key, body in bodies.items()}
    elif path.removesuffix("/default/shares").rpartition("/")[0] not in bodies:
        return None
    return [body for key, body in bodies.items() if key.rpartition("/")[0] == path]


def _handler(azure: AzureStandIn) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
            status, body, headers = azure.answer(self.command, self.path, self.headers.get("Authorization"), form)
            data = json.dumps(body).encode()
            self.send_response(status)
            for name, value in (
                headers | {"Content-Type": "application/json", "Content-Length": str(len(data))}
            ).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def do_POST(self) -> None:
            self.do_GET()

        def log_message(self, format: str, *args: object) -> None:
            """Tests read `requests` instead."""

    return Handler
