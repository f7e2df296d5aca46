import os
import signal
from unittest import mock

from diskscape_agent.sources import sap_folders
from tests.diskscape_agent.fake_host import HostTestCase


class SapFoldersTest(HostTestCase):
    def walk(self, **options):
        document = self.document("sap-folders.json", **options)
        return {folder["path"]: folder for folder in document["folders"]}, document["unreadable"]

    def on_listing(self, path, trouble):
        scandir = os.scandir
        return mock.patch("os.scandir", lambda folder: trouble() if folder == self.root + path else scandir(folder))

    def test_each_database_file_is_listed_once_under_its_role_folder(self):
        expected = {
            "/hana/data/HN1/mnt00001": "hdb00001/datavolume_0000.dat",
            "/hana/log/HN1/mnt00001": "hdb00001/logsegment_000.dat",
            "/sybase/AS1/saplog_1": "AS1_log_001.dat",
            "/sybase/AS1/sybsystem": "master.dat",
            "/oracle/OR1/sapdata1": "sr3_1/sr3.data1",
            "/oracle/OR1/mirrlogA": "log_g11m2.dbf",
            "/db2/DB1/sapdata/sapdata1": "NODE0000/container",
            "/db2/DB1/log_dir": "NODE0000/S0000001.LOG",
            "/sapdb/MX1/saplog": "DISKL001",
        }
        for folder, name in expected.items():
            self.write(f"{folder}/{name}", "12345")
        folders, unreadable = self.walk()
        self.assertEqual(
            {path: folder["files"] for path, folder in folders.items() if folder["files"]},
            {f: [{"path": f"{f}/{n}", "real_path": f"{f}/{n}", "size": 5}] for f, n in expected.items()},
        )
        self.assertEqual({folder["has_files"] for folder in folders.values()}, {True})
        self.assertEqual(unreadable, [])

    def test_software_transports_and_backups_are_named_but_not_entered(self):
        leaves = ["/hana/logbackup", "/hana/shared/HN1", "/sybase/AS1/ASE-16_0", "/sybasebackup", "/usr/sap/trans"]
        for leaf in leaves:
            self.write(f"{leaf}/deep/er/file")
        folders, _ = self.walk()
        self.assertEqual(set(folders), {*leaves, "/hana", "/hana/shared", "/sybase", "/sybase/AS1", "/usr/sap"})
        self.assertEqual([(folders[leaf]["has_files"], folders[leaf]["files"]) for leaf in leaves], [(True, [])] * 5)

    def test_empty_folders_dangling_links_and_loops_are_no_files(self):
        self.write("/oracle/OR1/sapdata1/lost+found/#12")
        self.mkdir("/oracle/OR1/sapdata1/sr3_1")
        self.link("/oracle/OR1/sapdata1/gone", "/nowhere")
        self.link("/oracle/OR1/sapdata1/itself", "itself")
        self.link("/oracle/OR1/sapdata1/sr3_1/up", "..")
        folders, unreadable = self.walk()
        self.assertEqual([folder["has_files"] for folder in folders.values()], [False] * 3)
        self.assertEqual(unreadable, [])

    def test_links_are_resolved(self):
        self.write("/mnt/resource/log.dat", "123")
        self.link("/srv/logs/log.dat", "../../mnt/resource/log.dat")
        self.link("/sybase/AS1/saplog_1", "/srv/logs")
        folder = self.walk()[0]["/sybase/AS1/saplog_1"]
        file = {"path": "/sybase/AS1/saplog_1/log.dat", "real_path": "/mnt/resource/log.dat", "size": 3}
        self.assertEqual((folder["real_path"], folder["files"]), ("/srv/logs", [file]))

    def test_a_name_that_is_not_utf8_is_still_reported(self):
        self.mkdir("/sapdb/MX1/sapdata")
        os.close(os.open(os.fsencode(self.root) + b"/sapdb/MX1/sapdata/\xc3\xa4\xff", os.O_CREAT))
        (file,) = self.walk()[0]["/sapdb/MX1/sapdata"]["files"]
        self.assertEqual(file["path"], "/sapdb/MX1/sapdata/\xe4\ufffd")

    def test_a_hung_folder_costs_only_itself(self):
        self.mkdir("/sapmnt/AS1", "/sapmnt/AS2")
        with self.on_listing("/sapmnt/AS1", signal.pause):
            folders, unreadable = self.walk(timeout=1)
        self.assertEqual(unreadable, ["/sapmnt/AS1"])
        self.assertEqual({path: f["has_files"] for path, f in folders.items()}, {"/sapmnt": None, "/sapmnt/AS2": False})

    def test_a_denied_folder_is_not_taken_for_an_empty_one(self):
        self.mkdir("/db2/DB1/log_dir/NODE0000")
        for denied, named in (("/db2/DB1", "/db2/DB1"), ("/db2/DB1/log_dir/NODE0000", "/db2/DB1/log_dir")):
            with self.on_listing(denied, mock.Mock(side_effect=PermissionError(13, "Permission denied"))):
                folders, unreadable = self.walk()
            self.assertEqual((folders[named]["has_files"], unreadable), (None, [named]))

    def test_a_list_that_was_cut_short_says_so(self):
        for name in "abcd":
            self.write(f"/sybase/AS1/sapdata_1/{name}")
        with mock.patch.object(sap_folders, "MAX_FILES_PER_FOLDER", 2):
            folders, unreadable = self.walk()
        self.assertEqual(len(folders["/sybase/AS1/sapdata_1"]["files"]), 2)
        self.assertEqual(unreadable, ["/sybase/AS1/sapdata_1"])
        with mock.patch.object(sap_folders, "MAX_FOLDERS", 1):
            self.assertEqual(self.walk()[1], ["/sybase/AS1"])
