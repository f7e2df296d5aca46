import json
import os
from unittest import mock

from diskscape_agent.host import Host
from tests.diskscape_agent.fake_host import LVS, HostTestCase

EMPTY_REPORT = """echo '{"report": [{"seg": []}]}'"""


class CollectTest(HostTestCase):
    def test_what_a_host_does_not_have_is_no_error(self):
        self.write("/proc/mdstat", "Personalities :\nunused devices: <none>\n")
        capture = self.collect()
        self.assertEqual(capture.errors, {})
        expected = """df.txt dmi-uuid.txt fstab.txt fstrim.txt hostname.txt lsblk.json lsscsi.txt lvs.json mount.txt
            nics.json os-release.txt pvs.json sap-folders.json sysfs.json uname.txt uptime.txt"""
        self.assertEqual(sorted(capture.files), expected.split())
        self.assertEqual(json.loads(capture.files["sap-folders.json"]), {"folders": [], "unreadable": []})

    def test_a_missing_or_failing_tool_costs_one_file(self):
        os.unlink(self.root + "/bin/lsscsi")
        self.command("uname", "echo half; echo broken >&2; exit 4")
        capture = self.collect()
        self.assertEqual(
            capture.errors, {"lsscsi.txt": "lsscsi is not installed", "uname.txt": "uname exited with status 4: broken"}
        )
        self.assertEqual(len(capture.files), 14)

    def test_a_hung_tool_costs_one_file(self):
        self.command("df", "sleep 600")
        capture = self.collect("df.txt", "uptime.txt", timeout=1)
        self.assertIn("timed out", capture.errors["df.txt"])
        self.assertEqual(capture.files, {"uptime.txt": "100.00 180.00\n"})

    def test_commands_are_found_in_sbin_and_get_a_plain_environment(self):
        os.unlink(self.root + "/bin/lsscsi")
        self.command("lsscsi", 'echo "$LC_ALL|$TIME_STYLE|$DISKSCAPE_TOKEN|$*"', "/usr/sbin")
        os.environ.update(LC_ALL="de_DE.UTF-8", TIME_STYLE="iso", DISKSCAPE_TOKEN="secret")
        self.assertEqual(self.text("lsscsi.txt"), "C|||-lll\n")

    def test_a_real_kernel_setting_can_be_read(self):
        self.assertEqual(Host().read("/proc/sys/kernel/ostype"), "Linux\n")

    def test_an_oversized_file_is_named_and_not_sent(self):
        os.truncate(self.root + "/etc/fstab", 5 << 20)
        self.assertIn("larger than 4 MiB", self.error("fstab.txt"))

    def test_bytes_that_are_not_text_are_replaced(self):
        self.command("mount", r"printf 'a\377\000b'")
        self.assertEqual(self.text("mount.txt"), "a\ufffdb")

    def test_credentials_leave_every_file_and_error(self):
        self.write("/etc/fstab", "# hunter2\n//f/s /s cifs password=hunter2 0 0\n")
        self.command("mount", "echo '//f/s on /s type cifs (rw,username=hunter2)'")
        self.command("df", "echo head; echo 'https://u:hunter2@dav/s fuse 1 1 0 100% /s'")
        self.command("lsscsi", "echo 'bad option pass=hunter2' >&2; exit 1")
        self.write("/etc/systemd/system/s.mount", "[Mount]\nWhat=//f/s\nOptions=pass=a,\\\n hunter2\n")
        self.write("/etc/auto.master", "/- /etc/auto.s --password=hunter2\n")
        self.write("/etc/auto.s", "# hunter2\n/s -fstype=cifs,password=a\\\nhunter2 ://f/s\n")
        capture = self.collect()
        self.assertNotIn("hunter2", json.dumps(capture))
        self.assertIn("/s -fstype=cifs,REDACTED ://f/s", capture.files["autofs.txt"])
        self.assertEqual(list(capture.errors), ["lsscsi.txt"])

    def test_df_with_one_stale_mount_keeps_its_other_rows(self):
        self.command("df", "echo head; echo row; echo 'df: /sapmnt: Stale file handle' >&2; exit 1")
        capture = self.collect("df.txt")
        self.assertEqual(capture.files, {"df.txt": "head\nrow\n"})
        self.assertIn("/sapmnt: Stale file handle", capture.errors["df.txt"])

    def test_links_are_listed_under_their_own_path(self):
        self.link("/dev/disk/azure/scsi1/lun3", "../../../sdc")
        text = self.text("azure-links.txt")
        self.assertIn("\n/dev/disk/azure/scsi1:\n", text)
        self.assertIn("lun3 -> ../../../sdc", text)

    def test_an_old_lsblk_gives_pairs_of_the_columns_that_it_knows(self):
        self.command(
            "lsblk",
            """case "$*" in
            -J*) echo "lsblk: invalid option -- 'J'" >&2; exit 1;;
            *HCTL*) echo "lsblk: unknown column: HCTL,VENDOR,MODEL,SCHED,LABEL" >&2; exit 1;;
            *) echo "$*";; esac""",
        )
        capture = self.collect("lsblk.json")
        columns = "NAME,KNAME,PKNAME,MAJ:MIN,TYPE,SIZE,FSTYPE,UUID,MOUNTPOINT,VENDOR,MODEL,SCHED,LABEL"
        self.assertEqual((capture.files, capture.errors), ({"lsblk.txt": f"-P -b -o {columns}\n"}, {}))


class LvmTest(HostTestCase):
    def test_an_old_lvs_gives_a_table_and_the_json_is_named_as_missing(self):
        self.command("lvs", 'case "$*" in *json*) echo "unrecognized option" >&2; exit 3;; *) echo "$*";; esac')
        capture = self.collect("lvs.json")
        self.assertEqual(list(capture.files), ["lvs.txt"])
        self.assertRegex(capture.files["lvs.txt"], r"^-a --segments --units b -o vg_name,.*,devices,pool_lv\n$")
        self.assertIn("unrecognized option", capture.errors["lvs.json"])

    def test_partial_output_with_a_failure_is_an_error(self):
        self.command("lvs", f"echo '{LVS}'; echo 'Volume group vg2 is unreadable' >&2; exit 5")
        self.assertIn("vg2 is unreadable", self.error("lvs.json"))

    def test_a_success_that_warns_of_no_root_is_an_error(self):
        for name in ("lvs", "pvs"):
            self.command(name, f"{EMPTY_REPORT}; echo 'WARNING: Running as a non-root user.' >&2")
            self.assertIn("needs root", self.error(f"{name}.json"))

    def test_an_empty_report_counts_only_from_root_and_with_no_active_volume(self):
        self.command("lvs", EMPTY_REPORT)
        with mock.patch("os.geteuid", return_value=1000):
            self.assertIn("without root", self.error("lvs.json"))
        with mock.patch("os.geteuid", return_value=0):
            self.assertEqual(self.document("lvs.json"), {"report": [{"seg": []}]})
            self.write("/sys/block/dm-0/dm/uuid", "LVM-abc\n")
            self.assertIn("volumes are active", self.error("lvs.json"))
