"""Trading an enrolment token for the host's own credential."""

import json
import os
import secrets
import time
from typing import Dict, NamedTuple, Optional

from diskscape_agent import atomic, config
from diskscape_agent.client import Answer, Client
from diskscape_agent.collect import collect
from diskscape_agent.config import Config
from diskscape_agent.console import say, warn
from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host
from diskscape_agent.push import HOST_SECRET_PREFIX, ask_about_credential, host_spool
from diskscape_agent.sampler import handover

_MOST_PAUSES = 5
_LONGEST_PAUSE = 120


class Enrolment(NamedTuple):
    secret: str
    accepted: bool  # False while it waits for an administrator.


def enrol(host: Host, client: Client, token: str, config_dir: str, state_dir: str) -> Enrolment:
    """The active configuration is touched only once the server knows the new one."""
    identity = collect(host, ("hostname.txt", "dmi-uuid.txt", "imds.json"))
    for name, why in identity.errors.items():
        warn(f"enrolling without {name}: {why}")
    dmi_uuid = identity.files.get("dmi-uuid.txt", "").strip() or None
    resource_id = json.loads(identity.files.get("imds.json", "{}")).get("compute", {}).get("resourceId") or None

    active, pending = _saved(config_dir, config.ACTIVE), _saved(config_dir, config.PENDING)
    # A secret is for one server and one machine. Reusing it makes a retry, or an upgrade, the same enrolment.
    earlier = [c.secret for c in (active, pending) if c and c.server == client.server and not is_clone(c, dmi_uuid)]
    if active and active.secret in earlier and ask_about_credential(client, active.secret).status == 401:
        earlier = [each for each in earlier if each != active.secret]  # Revoked, perhaps because it leaked.
    secret = earlier[0] if earlier else HOST_SECRET_PREFIX + secrets.token_urlsafe(32)
    wanted = Config(client.server, secret, client.ca_pem, client.proxy, host.imds_url, dmi_uuid)
    config.save(config_dir, config.PENDING, wanted)

    request = {"hostname": identity.hostname(), "secret": secret, "dmi_uuid": dmi_uuid, "resource_id": resource_id}
    answer = _post_patiently(client, token, request)
    accepted = answer.status in (200, 201) and "host_id" in answer.body
    if answer.status == 401:
        raise AgentError(_with_cure(answer, 'Get a new enrolment token from the dashboard\'s "Add host" page'))
    if not accepted and answer.status != 409:
        raise AgentError(f"not enrolled: {answer.explain()}")

    if active and is_clone(active, dmi_uuid):
        host_spool(state_dir).clear()  # Those reports are the original's.
        handover.clear(host)
    config.save(config_dir, config.ACTIVE, wanted)
    atomic.remove(os.path.join(config_dir, config.PENDING))
    if accepted:
        say(f"Enrolled as {answer.body.get('name')} in the landscape {answer.body.get('landscape')}.")
    else:
        refusal = _with_cure(answer, "An administrator has to accept this host on the Hosts page")
        warn(f"{refusal}. The credential is saved and starts working then, so there is no need to enrol again.")
    return Enrolment(secret, accepted)


def _with_cure(answer: Answer, cure: str) -> str:
    """The server's own words name the cure, and know the case better. A proxy may have dropped them."""
    return answer.explain() if answer.body.get("detail") else f"{answer.explain()}. {cure}"


def _post_patiently(client: Client, token: str, request: Dict[str, Optional[str]]) -> Answer:
    """A rollout to many hosts at once can meet the server's rate limit."""
    for _ in range(_MOST_PAUSES):
        answer = client.post("enrolments", token, request)
        if not answer.is_busy or answer.retry_after is None or answer.retry_after > _LONGEST_PAUSE:
            return answer
        say(f"The server is busy; trying again in {answer.retry_after} s.")
        time.sleep(answer.retry_after)
    return client.post("enrolments", token, request)


def _saved(config_dir: str, name: str) -> Optional[Config]:
    try:
        return config.load(config_dir, name)
    except AgentError:  # It is damaged, and enrolling is the cure.
        return None


def is_clone(saved: Config, dmi_uuid: Optional[str]) -> bool:
    # Kernels differ in the case that they print it in.
    return bool(saved.dmi_uuid and dmi_uuid and saved.dmi_uuid.lower() != dmi_uuid.lower())
