import os
from unittest import mock

from diskscape_agent.sources import imds
from tests.diskscape_agent.fake_host import HostTestCase
from tests.diskscape_agent.stand_ins import StandIn

DISK = {"lun": "3", "caching": "None", "managedDisk": {"id": "/d", "storageAccountType": "Premium_LRS"}}
ALLOWED = {"compute": {"vmId": "1", "storageProfile": {"dataDisks": [DISK], "resourceDisk": {"size": "0"}}}}
FULL = {
    "compute": {
        "vmId": "1",
        "tags": "owner:private",
        "userData": "private",
        "publicKeys": [{"keyData": "private"}],
        "zone": {"unexpected": "private"},
        "storageProfile": {
            "dataDisks": [{**DISK, "vhd": {"uri": "private"}, "encryptionSettings": {"secretUrl": "private"}}],
            "resourceDisk": {"size": "0"},
        },
    },
    "network": {"interface": []},
}


class ImdsTest(HostTestCase):
    def setUp(self):
        super().setUp()
        self.service = StandIn(self, (200, FULL))
        self.patch(mock.patch.object(imds, "_AZURE_URL", self.service.url))
        self.patch(mock.patch.object(imds, "_RETRY_PAUSES", (0, 0)))

    def test_only_allowed_leaves_are_kept_and_no_proxy_is_used(self):
        proxy = StandIn(self)
        os.environ.update(http_proxy=proxy.url, no_proxy="")
        self.assertEqual(self.document("imds.json", imds_url=self.service.url), ALLOWED)
        self.assertEqual([request.headers["Metadata"] for request in self.service.requests], ["true"])
        self.assertEqual(proxy.requests, [])

    def test_it_is_asked_only_on_azure(self):
        self.write("/sys/class/dmi/id/chassis_asset_tag", "Some other cloud\n")
        self.assertEqual(self.collect("imds.json")[1:], ({}, {}))
        self.assertEqual(self.service.requests, [])
        self.write("/sys/class/dmi/id/chassis_asset_tag", imds.AZURE_ASSET_TAG + "\n")
        self.assertEqual(self.document("imds.json"), ALLOWED)

    def test_throttling_is_retried_and_a_refused_version_replaced(self):
        self.service.answers = [(429, {}), (400, {})]
        self.assertEqual(self.document("imds.json", imds_url=self.service.url), ALLOWED)
        self.assertEqual(
            [request.path for request in self.service.requests],
            [f"/metadata/instance?api-version={version}" for version in ("2021-12-13", "2021-12-13", "2019-06-01")],
        )

    def test_failures_are_named(self):
        for answer, words in (((500, {}), "answered 500"), ((200, b"<html>"), "document"), ((200, []), "document")):
            self.service.usual = answer
            self.assertIn(words, self.error("imds.json", imds_url=self.service.url))
        self.service.stop()
        self.assertIn("cannot reach", self.error("imds.json", imds_url=self.service.url))
