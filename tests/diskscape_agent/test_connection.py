import base64
import os

from diskscape_agent import urls
from diskscape_agent.errors import AgentError
from tests.diskscape_agent.fake_host import HostTestCase
from tests.diskscape_agent.stand_ins import StandIn, make_certificate


class ConnectionTest(HostTestCase):
    def enrol(self, server, *more):
        return ("enrol", "--no-timer", "--token", "dse_1", "--server", server.url, *more)

    def test_the_private_ca_and_the_proxy_are_remembered(self):
        ca, certificate = make_certificate(self.folder, "server")
        server, proxy = StandIn(self, certificate=certificate), StandIn(self)
        self.succeeds(*self.enrol(server, "--ca-file", ca, "--proxy", proxy.url.replace("//", "//sap:p%40ss@")))
        os.unlink(ca)
        self.succeeds("push")
        self.assertEqual(len(server.sent("reports")), 2)
        self.assertEqual([request.path for request in proxy.requests], [f"127.0.0.1:{server.server_port}"] * 3)
        headers = proxy.requests[-1].headers
        self.assertEqual(headers["Proxy-Authorization"], "Basic " + base64.b64encode(b"sap:p@ss").decode())
        self.assertNotIn("Authorization", headers)

    def test_a_server_with_another_issuer_or_name_gets_no_token(self):
        ca, certificate = make_certificate(self.folder, "elsewhere", "127.0.0.2")
        server = StandIn(self, certificate=certificate)
        self.fails(1, "--ca-file", *self.enrol(server))
        self.fails(1, "match", *self.enrol(server, "--ca-file", ca))
        self.assertEqual(server.requests, [])

    def test_a_redirect_is_not_followed(self):
        elsewhere = StandIn(self)
        server = StandIn(self, (307, {}, {"Location": elsewhere.url}))
        self.fails(1, "redirect", *self.enrol(server))
        self.assertEqual(elsewhere.requests, [])

    def test_plain_http_never_goes_through_a_proxy(self):
        server, proxy = StandIn(self), StandIn(self)
        os.environ.update(http_proxy=proxy.url, no_proxy="")
        self.succeeds(*self.enrol(server, "--proxy", proxy.url))
        self.assertEqual(proxy.requests, [])

    def test_plain_http_is_for_loopback_only(self):
        for url in ("http://127.0.0.1:8000", "http://localhost", "http://[::1]:8000", "https://example.invalid/sub"):
            self.assertEqual(urls.server_url(url + "/"), url)
        for url in ("http://192.0.2.1", "http://127.0.0.1.example.invalid", "http://localhost@example.invalid"):
            self.assertRaises(AgentError, urls.server_url, url)

    def test_a_file_that_is_no_certificate_is_named(self):
        server = StandIn(self)
        self.fails(1, "holds no certificate", *self.enrol(server, "--ca-file", self.root + "/etc/fstab"))
        self.fails(1, "No such file", *self.enrol(server, "--ca-file", self.root + "/missing"))
