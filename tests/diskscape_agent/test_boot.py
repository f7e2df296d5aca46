from tests.diskscape_agent.fake_host import HostTestCase


class Boot(HostTestCase):
    def setUp(self):
        super().setUp()
        self.write("/proc/sys/kernel/osrelease", "5.14.9\n")
        self.write("/boot/initrd-5.14.9", "one")
        self.mkdir("/run", "/sys/firmware/efi")

    def lsinitrd(self, script):
        self.command("lsinitrd", f"echo run >> {self.root}/runs; {script}")

    def lines(self):
        return self.text("boot.txt").splitlines()

    def test_only_the_words_that_matter_are_sent(self):
        self.lsinitrd("echo lib/nvme.ko.xz; echo lib/nvme-fabrics.ko")
        self.write("/lib/modules/5.14.9/modules.builtin", "kernel/drivers/pci/pci-hyperv.ko\n")
        for kernel in ("5.14.9", "5.14.10", "0-rescue"):
            self.write(f"/boot/vmlinuz-{kernel}")
        self.write("/proc/cmdline", "root=/dev/sda2 rd.iscsi.password=SECRET nvme_core.io_timeout=30\n")
        self.write("/boot/loader/entries/a.conf", "# nvme_core.io_timeout=1\noptions nvme_core.io_timeout=240 k=SECRET")
        self.write("/var/lib/pacemaker/cib/cib.xml", '<nvpair value="SECRET"/>\n<nvpair value="/dev/sdc;/dev/sdd"/>')
        self.write("/etc/udev/rules.d/99-asm.rules", '\nKERNEL=="sd*1", PROGRAM=="x SECRET", OWNER="oracle"\n')
        self.write("/etc/udev/rules.d/60-queue.rules", 'KERNEL=="sd*", ATTR{queue/scheduler}="none"\n')
        self.command("lvmconfig", """echo '\tfilter=["a|sd|","r|.*|"]'; echo '\tdir="/dev"'""")

        self.assertEqual(
            self.lines(),
            [
                *("firmware: uefi", "drivers: 5.14.9 nvme pci-hyperv", "drivers: 5.14.10 unknown"),
                *("timeout: /proc/cmdline 30", "timeout: /boot/loader/entries/a.conf 240"),
                *("lvm: read", 'lvm: filter=["a|sd|","r|.*|"]', "lvm: ids=0", "path: /proc/cmdline /dev/sda2"),
                *(f"path: /var/lib/pacemaker/cib/cib.xml /dev/{name}" for name in ("sdc", "sdd")),
                *("udev: /etc/udev/rules.d/99-asm.rules:2", "end: boot"),
            ],
        )

    def test_an_initrd_is_unpacked_again_only_when_it_has_changed(self):
        self.lsinitrd("exit 1")
        self.assertEqual([self.lines()[1] for _ in range(2)], ["drivers: 5.14.9 unknown"] * 2)
        self.lsinitrd("echo lib/nvme-core.ko")
        self.write("/boot/initrd-5.14.9", "another")
        self.assertEqual([self.lines()[1] for _ in range(2)], ["drivers: 5.14.9 nvme-core"] * 2)
        self.assertEqual(self.read("/runs").split(), ["run"] * 2)
