import unittest

from diskscape_agent.redact import redact, redact_table


class RedactTest(unittest.TestCase):
    def test_no_part_of_a_password_is_left_and_the_other_options_are(self):
        for credential in (
            "password=hunter2",
            "PASS=hunter2",
            "password2=hunter2",
            "username=hunter2,domain=hunter3",
            "user=corp/hunter2%hunter3",
            "credentials=/root/hunter2",
            "secret=hunter2==",
            "--account-key=hunter2",
            "password=hunter2,,hunter3",
            "password=hunter2,hunter3=hunter4",
            'password="hunter2, ro hunter3"',
            "password='hunter2 # hunter3'",
            'password="hunter2\\",hunter3"',
            'password=hunter2"hunter3',
            "password=hunter2 hunter3",
            "password=hunter2)hunter3",
            "password=hunter2://hunter3@hunter4",
        ):
            with self.subTest(credential):
                line = redact_table(f"//files/sap /sapmnt cifs _netdev,{credential},vers=3.0,nofail 0 0\n")
                self.assertRegex(line, r"^//files/sap /sapmnt cifs _netdev,-*REDACTED,vers=3\.0,nofail 0 0\n$")

    def test_each_format_keeps_its_shape(self):
        for line, expected in {
            "//f/s on /s type cifs (rw,username=u,uid=0)": "//f/s on /s type cifs (rw,REDACTED,uid=0)",
            "//f/s /s cifs password=p": "//f/s /s cifs REDACTED",
            "Options=username=u,password=p,_netdev": "Options=REDACTED,_netdev",
            "s -fstype=cifs,pass=p ://f/s": "s -fstype=cifs,REDACTED ://f/s",
            "https://u:p@ss/w@dav/s /s davfs rw 0 0": "https://dav/s /s davfs rw 0 0",
            "https://blob/c?sv=1&sig=abc /s fuse rw 0 0": "https://blob/c /s fuse rw 0 0",
            "//u:p@f/s /s cifs rw 0 0": "//f/s /s cifs rw 0 0",
            "curlftpfs#u:p@ftp /s fuse rw 0 0": "curlftpfs#ftp /s fuse rw 0 0",
            "What=u:p@ftp:/s": "What=ftp:/s",
            "u@sftp:/s on /s type fuse.sshfs (rw)": "sftp:/s on /s type fuse.sshfs (rw)",
        }.items():
            with self.subTest(line):
                self.assertEqual(redact(line), expected)
                self.assertEqual(redact(expected), expected)

    def test_lines_without_credentials_are_untouched(self):
        text = (
            "/dev/sda2 on /home type btrfs (rw,relatime,subvolid=259,subvol=/@/home)\n"
            "10.0.0.4:/vol@snap on /hana/log type nfs4 (rw,vers=4.1,sec=sys,clientaddr=10.0.0.5)\n"
            "/dev/sdc /sapdb xfs user,nobarrier,x-systemd.requires=systemd-cryptsetup@a.service 0 2\n"
            "/dev/sdd on /srv/user=1 type xfs (rw,context=system_u:object_r:usr_t:s0)\n"
            "systemctl --no-ask-password start SAPHD2_00 # sapstartsrv pf=/usr/sap/HD2/SYS/profile/HD2\n"
        )
        self.assertEqual(redact(text), text)

    def test_a_table_loses_its_comments(self):
        text = "# the share's login is hunter2\n  #//f/s /s cifs pass=x\n/dev/sdc /a#b xfs ro 0 0 # or hunter3\n"
        self.assertEqual(redact_table(text), "/dev/sdc /a#b xfs ro 0 0\n")
