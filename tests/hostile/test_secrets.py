"""No secret reaches a log, at the most talkative level and whatever fails."""

import base64
import json
import signal
from contextlib import closing
from urllib.parse import quote

import httpx2
import pytest

from diskscape.demo.azure_stand_in import AzureStandIn, Fault
from diskscape.demo.machine import SUBSCRIPTION
from tests.diskscape.server.identity_provider import running_provider
from tests.support.agent_host import AgentHost
from tests.support.forked import ForkedInstallation
from tests.support.inbox import Hook, Inbox
from tests.support.judging import ase, cached
from tests.support.processes import Installation
from tests.support.services import Postgres, Redis
from tests.support.waiting import wait_for

DATABASE, REDIS, SMTP, PASSWORD, WRONG = (f"{name}-7f3a9c1e5b" for name in ("db", "redis", "smtp", "user", "wrong"))


def leaks(secrets, log):
    """SMTP and HTTP send a password in Base64, alone or behind the user's name."""
    return [
        line
        for secret in secrets
        for before in ("", "diskscape:", "\0diskscape\0")
        for form in (secret, quote(secret, safe=""), base64.b64encode(f"{before}{secret}".encode()).decode())
        for line in log.splitlines()
        if form in line
    ]


def sign_in_well_and_badly(stack):
    """Returns the secrets that came of it."""
    with httpx2.Client(base_url=f"{stack.url}/api/v1", headers={"X-Requested-With": "test"}, trust_env=False) as http:
        http.timeout, temporary = 60, stack.first_password
        http.post("/session", json={"username": "admin", "password": temporary}).raise_for_status()
        cookies = list(http.cookies.values())
        http.put("/me/password", json={"current_password": temporary, "new_password": PASSWORD}).raise_for_status()
        token = http.post("/tokens", json={"name": "pipeline", "role": "viewer"}).raise_for_status().json()["secret"]
        cookies += http.cookies.values()
        http.cookies.clear()
        refusals = [
            http.post("/session", json={"username": "admin", "password": WRONG}),
            # Typed into the wrong field.
            http.post("/session", json={"username": PASSWORD, "password": PASSWORD}),
            http.post("/session", json={"username": "admin", "password": [PASSWORD]}),
            http.post("/session", content=f'{{"password": "{PASSWORD}', headers={"Content-Type": "application/json"}),
            http.get("/systems", headers={"Authorization": f"Bearer {WRONG}"}),
            http.get("/users", headers={"Authorization": f"Bearer {token}"}),
            http.get("/systems", params={"token": token}),
        ]
    assert [answer.status_code for answer in refusals] == [401, 401, 422, 422, 401, 403, 401]
    return [*cookies, token]


def errors_of_delivery(api):
    messages = api.get("/alerts/messages").json()["items"]
    return " ".join(each["last_error"] or each["state"] for message in messages for each in message["deliveries"])


def test_no_secret_reaches_the_log_of_the_api_a_worker_beat_or_the_agent(tmp_path):
    machine = cached(ase(), "ReadWrite", 6)
    with (
        Postgres() as postgres,
        Redis(tmp_path, REDIS) as redis,
        Inbox(login=("diskscape", SMTP)) as inbox,
        Hook() as hook,
        closing(AzureStandIn(tmp_path, [machine])) as azure,
        closing(AgentHost(tmp_path / "host", machine)) as agent,
        ForkedInstallation(
            tmp_path,
            log_level="debug",
            database_url=postgres.new_database().replace("@", f":{DATABASE}@"),
            redis_url=redis.url,
            **inbox.settings(smtp_url=inbox.url.replace("//", f"//diskscape:{SMTP}@"), alert_group_seconds=0),
            **azure.settings(SUBSCRIPTION),
        ) as stack,
    ):
        right = dict(stack.env)

        def azure_says(words):
            api.post("/azure/sweeps")
            wait_for(lambda: words in (api.get("/azure").json()["subscriptions"][0]["error"] or "no error"))

        # Other services refuse the worker's secrets.
        stack.start("beat")
        stack.start("serve", "--port", stack.port)
        stack.configure(azure_client_secret=WRONG, smtp_url=right["DISKSCAPE_SMTP_URL"].replace(SMTP, WRONG))
        stack.start("worker", name="refused")
        stack.configure(redis_url=redis.url.replace(REDIS, WRONG))
        stack.start("worker", name="locked out")
        stack.env = right
        stack.wait_until_served()
        api, hook.status = stack.client(), 500
        secrets = [api.headers["Authorization"].split()[1], *sign_in_well_and_badly(stack)]
        api.post("/alerts/recipients", json={"kind": "json", "name": "Tickets", "url": hook.url}).raise_for_status()
        assert api.post("/alerts/recipients", json={"kind": "json", "name": hook.url}).status_code == 422
        enrolment = api.post("/enrolment-tokens", json={"name": "hosts"}).json()
        runs = [agent.paste(enrolment["lines"].replace(enrolment["secret"], WRONG)), agent.paste(enrolment["lines"])]
        secrets += [enrolment["secret"], json.loads(agent.config.read_text())["secret"]]
        azure_says("Signing in to Azure failed")
        wait_for(lambda: all(words in errors_of_delivery(api) for words in ("refused the user", "answered 500")))
        wait_for(lambda: "password" in stack.log("locked out").lower())
        stack.kill("locked out")
        stack.stop("refused")

        # All goes well, and then Azure fails.
        hook.status = 202
        stack.start("worker")
        azure_says("no error")
        wait_for(lambda: inbox.mails)
        azure.faults.append(Fault(".", 500))
        azure_says("(500)")

        # Redis and PostgreSQL go away.
        redis.stop()
        cached(machine, "None", 6)
        runs.append(agent.run("push"))
        wait_for(lambda: "stays pending" in stack.log("serve") and "redis" in stack.log("worker").lower())
        postgres.stop(signal.SIGQUIT)
        redis.start()
        runs += [agent.run("push"), stack.run("migrate"), stack.run("worker")]
        wait_for(lambda: "OperationalError" in stack.log("worker"))
        logs = [stack.log(name) for name in ("serve", "beat", "worker", "refused", "locked out")]
        first_password = stack.first_password

    assert [run.returncode != 0 for run in runs] == [True, False, False, True, True, True]
    log = "\n".join([*logs, *(run.stdout + run.stderr for run in runs)])
    secrets += [DATABASE, REDIS, SMTP, PASSWORD, WRONG, Hook.SECRET, *azure.secrets]
    assert leaks(secrets, log) == []
    # It is printed on purpose, once, and works only until it is replaced.
    assert log.count(first_password) == 1


@pytest.mark.parametrize(
    "setting",
    [
        {"database_url": f"mysql://diskscape:{WRONG}@127.0.0.1/diskscape"},
        {"redis_url": f"amqp://:{WRONG}@127.0.0.1"},
        {"smtp_url": f"smtp://diskscape:{WRONG}/#@127.0.0.1"},
        {"azure_subscriptions": SUBSCRIPTION, "azure_client_secret": WRONG},
        {"oidc_client_secret": WRONG},
    ],
    ids=lambda setting: next(iter(setting)),
)
def test_a_setting_that_is_refused_is_not_repeated(tmp_path, setting):
    refused = Installation(tmp_path, log_level="debug", **setting).run("migrate")

    assert refused.returncode != 0 and "DISKSCAPE_" in refused.stderr
    assert leaks([WRONG], refused.stdout + refused.stderr) == []


def test_no_secret_of_single_sign_on_reaches_the_log(tmp_path):
    with running_provider() as provider, ForkedInstallation(tmp_path, log_level="debug") as stack:
        settings = provider.settings(stack.url)
        provider.set_user("someone", preferred_username="someone", roles=["Diskscape.Viewer"])
        secrets, outcomes, logs = [WRONG, settings["oidc_client_secret"]], [], []
        for client_secret in list(secrets):
            stack.configure(**settings | {"oidc_client_secret": client_secret})
            stack.serve()
            with httpx2.Client(base_url=f"{stack.url}/api/v1", trust_env=False, timeout=60) as browser:
                back = provider.authorize(browser.get("/session/oidc").headers["Location"], sub="someone")
                secrets += [httpx2.URL(back).params["code"], *browser.cookies.values()]
                browser.get(back)
                outcomes.append(browser.get("/me").status_code)
                secrets += browser.cookies.values()
            stack.stop("serve")
            logs.append(stack.log("serve"))

    assert outcomes == [401, 200] and "identity provider failed" in logs[0]
    assert leaks(secrets, "\n".join(logs)) == []
