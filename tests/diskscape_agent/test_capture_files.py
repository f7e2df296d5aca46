import json
import os
import tarfile
import zipfile

from diskscape_agent import capture_files
from tests.diskscape_agent.fake_host import HostTestCase


class OutputTest(HostTestCase):
    def test_every_form_reads_back_the_same_and_can_be_written_again(self):
        capture = self.collect("hostname.txt", "fstab.txt")
        capture.add_error("lvs.json", "lvs is not installed")
        for name in ("new/folder", "new/capture.tar.gz", "capture.zip"):
            for _ in range(2):
                capture_files.write(capture, f"{self.folder}/{name}")
            self.assertEqual(capture_files.read(f"{self.folder}/{name}"), capture)
        with tarfile.open(f"{self.folder}/new/capture.tar.gz") as archive:
            self.assertEqual(sorted(archive.getnames()), ["agent.json", "errors.json", "fstab.txt", "hostname.txt"])

    def test_a_second_run_removes_stale_capture_files_and_nothing_else(self):
        self.write("/out/notes.txt", "mine")
        self.succeeds("collect", "--output", self.root + "/out")
        self.assertIn("lsscsi.txt", os.listdir(self.root + "/out"))
        os.unlink(self.root + "/bin/lsscsi")
        run = self.succeeds("collect", "--output", self.root + "/out")
        self.assertIn("lsscsi is not installed", run.err)
        self.assertNotIn("lsscsi.txt", os.listdir(self.root + "/out"))
        self.assertEqual(json.loads(self.read("/out/errors.json")), {"lsscsi.txt": "lsscsi is not installed"})
        self.assertEqual(self.read("/out/notes.txt"), "mine")

    def test_files_that_the_agent_did_not_write_are_never_replaced(self):
        for path, output in (("/a/fstab.txt", "/a"), ("/b", "/b"), ("/c.zip", "/c.zip"), ("/d.tar.gz", "/d.tar.gz")):
            self.write(path, "mine")
            self.fails(1, output, "collect", "--output", self.root + output)
            self.assertEqual(self.read(path), "mine")

    def test_an_archive_that_was_added_to_is_not_replaced(self):
        path = self.folder + "/capture.zip"
        capture_files.write(self.collect("hostname.txt"), path)
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr("notes.txt", "mine")
        self.fails(1, "not just an earlier capture", "collect", "--output", path)
