"""Puts the features' routes together. Run as a module, it prints the OpenAPI document."""

import json

from fastapi import FastAPI

from diskscape import __version__
from diskscape.server import dashboard
from diskscape.server.accounts import routes as accounts
from diskscape.server.accounts.auth import Anyone
from diskscape.server.alerts import routes as alerts
from diskscape.server.audit import routes as audit
from diskscape.server.azure import routes as azure
from diskscape.server.benchmarks import routes as benchmarks
from diskscape.server.cost import routes as cost
from diskscape.server.db.base import JsonObject
from diskscape.server.discovery import routes as discovery
from diskscape.server.exports import routes as exports
from diskscape.server.golive import routes as golive
from diskscape.server.history import routes as history
from diskscape.server.hosts import routes as hosts
from diskscape.server.judging import routes as judging
from diskscape.server.landscape import routes as landscape
from diskscape.server.load import routes as load
from diskscape.server.middleware import guard
from diskscape.server.monitor import routes as monitor
from diskscape.server.monthly import routes as monthly
from diskscape.server.operations import routes as operations
from diskscape.server.operations.request_log import RequestLog
from diskscape.server.policy import routes as policy
from diskscape.server.prices import routes as prices
from diskscape.server.readiness import routes as readiness
from diskscape.server.reports import routes as reports
from diskscape.server.runtime import Runtime
from diskscape.server.search import routes as search
from diskscape.server.terraform import routes as terraform
from diskscape.server.triage import routes as triage
from diskscape.server.waivers import routes as waivers
from diskscape.server.web import API, Out


class Problem(Out):
    detail: str


def create_app(runtime: Runtime) -> FastAPI:
    app = _routes()
    app.state.runtime = runtime
    return app


def _routes() -> FastAPI:
    # FastAPI's own documentation pages load scripts from other hosts, so they are off.
    app = FastAPI(
        title="Diskscape", version=__version__, openapi_url=None, generate_unique_id_function=lambda route: route.name
    )
    # Reports come first, since routes are tried in order and theirs is the busiest.
    features = [reports, accounts, hosts, azure, discovery, policy, benchmarks, judging, landscape, history, alerts]
    features += [load, monitor, readiness, prices, cost]
    for feature in [*features, monthly, golive, waivers, triage, audit, exports, search, terraform, operations]:
        app.include_router(feature.router, prefix=API, responses={"4XX": {"model": Problem}})

    @app.get(f"{API}/openapi.json", include_in_schema=False)
    def get_openapi(caller: Anyone) -> JsonObject:
        caller.require("viewer")
        return app.openapi()

    app.include_router(operations.outside_the_api)
    app.include_router(dashboard.router)
    guard(app)
    app.add_middleware(RequestLog)
    return app


if __name__ == "__main__":
    print(json.dumps(_routes().openapi(), indent=1))
