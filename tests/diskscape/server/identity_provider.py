"""A real OpenID provider on loopback: oidc-provider-mock, in an environment of its own."""

import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from tests.support.waiting import free_port, wait_for

ROOT = Path(__file__).parents[3]
CALLBACK = "/api/v1/session/oidc/callback"
ROLES = "Diskscape.Admin=admin,Diskscape.Approver=approver,Diskscape.Operator=operator,Diskscape.Viewer=viewer"


class Provider:
    def __init__(self, http):
        self.http, self.url = http, str(http.base_url).rstrip("/")

    def is_up(self):
        with suppress(httpx2.TransportError):
            return self.http.get("/jwks").is_success

    def settings(self, public_url):
        """Registers an application, whose secret and redirect address the provider then insists on."""
        client = self.http.post("/oauth2/clients", json={"redirect_uris": [public_url + CALLBACK]}).json()
        return {
            "public_url": public_url,
            "oidc_issuer": self.url,
            "oidc_client_id": client["client_id"],
            "oidc_client_secret": client["client_secret"],
            "oidc_roles": ROLES,
        }

    def set_user(self, subject, **claims):
        self.http.put(f"/users/{subject}", json=claims).raise_for_status()

    def authorize(self, url, **form):
        """Submits the provider's form, and returns the address to which it sends the browser back."""
        return self.http.post(url, data=form).headers["Location"]


@contextmanager
def running_provider():
    subprocess.run([ROOT / "deploy/scripts/install-oidc-provider"], check=True)
    port = free_port()
    command = [ROOT / ".tools/oidc/bin/oidc-provider-mock", "--host", "127.0.0.1", "--port", str(port)]
    command += ["--require-registration", "true", "--require-nonce", "true"]
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http,
    ):
        try:
            provider = Provider(http)
            wait_for(lambda: process.poll() is not None or provider.is_up(), seconds=120)
            assert process.poll() is None, "the provider did not start"
            yield provider
        finally:
            process.kill()
