"""A system on its way to go-live, and the people around it."""

from datetime import timedelta

from diskscape.demo import outputs
from diskscape.demo.benchmarks import MadeUpRun, bench_files
from diskscape.server.accounts import tokens
from diskscape.server.db.accounts import User
from diskscape.server.db.audit import Actor
from tests.support.judging import DATA, LOG

PEOPLE = {"operator": "operator", "approver": "approver", "second": "approver"}
# What the disks of `ase()` give.
_IOPS = {DATA: 15_000, LOG: 2200}


class GoLive:
    def __init__(self, site, machine):
        self.site, self.machine = site, machine
        self.tokens = {name: self.person(name, role) for name, role in PEOPLE.items()}
        self.host = site.report(machine)
        self.id = site.system("PRD")["id"]
        self.path = f"/systems/{self.id}"

    def person(self, name, role):
        now = self.site.now
        with self.site.runtime.transaction() as db:
            user = User(username=name, display_name=name, role=role, email=f"{name}@example.com", created_at=now)
            user.password_hash, user.password_is_temporary = "", False
            db.add(user)
            db.flush()
            return tokens.create(db, Actor("test", now), name, role, user)[1]

    def call(self, who, method, path, body=None):
        answer = self.site.call(method, path, body, token=self.tokens[who])
        self.site.work()
        return answer

    def do(self, who, method, path, body=None):
        return self.site.do(method, path, body, token=self.tokens[who])

    @property
    def checklist(self):
        return self.site.get(f"{self.path}/checklist")

    def item(self, item_id):
        [item] = [each for each in self.checklist["items"] if each["id"] == item_id]
        return item

    @property
    def blocking(self):
        return {e["id"]: e["state"] for e in self.checklist["items"] if e["state"] in ("failed", "missing-evidence")}

    def report(self, **changes):
        self.site.report(self.machine, **changes)

    def benchmark(self, *mounts):
        for mount in mounts or _IOPS:
            run = MadeUpRun("iops", "randread", 8, _IOPS[mount], depth=256, jobs=4)
            self.report(files=bench_files(mount, [run], self.site.now))

    def ask(self, days=30, who="operator", **target):
        expires_at = (self.site.now + timedelta(days=days)).isoformat()
        body = {"reason": "Until the next downtime", "ticket": "CHG-1", "expires_at": expires_at, **target}
        return self.call(who, "POST", "/waivers", body)

    def waive(self, days=30, **target):
        waiver = self.ask(days, **target).json()["id"]
        self.do("approver", "POST", f"/waivers/{waiver}/decision", {"grant": True})
        return waiver

    def submit(self, who="operator"):
        return self.call(who, "POST", f"{self.path}/submissions", {"digest": self.checklist["digest"]})

    def sign(self, who="approver", digest=None):
        return self.call(who, "POST", f"{self.path}/signoffs", {"digest": digest or self.checklist["digest"]})

    def signed(self):
        assert self.submit().status_code == 201
        answer = self.sign()
        assert answer.status_code == 201, answer.text
        return answer.json()

    def edited(self, name, old, new):
        return {name: outputs.capture(self.machine)[name].replace(old, new)}
