import re
from contextlib import closing
from dataclasses import replace

import pypdfium2
import pytest

from diskscape.server.golive.pdf.document import render
from diskscape.server.golive.schemas import Item, Record, RevocationOut, TickOut
from diskscape.server.pdf import fonts
from tests.support.golive import GoLive
from tests.support.judging import LOG, ase, cached
from tests.support.raw_device import raw_log
from tests.support.rule_checks import ASM_LABELS, asm_machine, hana_on_netapp, with_asm
from tests.support.site import START, Site
from tests.support.stores import with_netapp

POLICY = """format = 1
[vm_sizes.Standard_E64ds_v5]
cached_iops = 90000
cached_mbps = 4000
[landscape.rules.fstrim-active]
enabled = false
"""
SCRIPTS = {
    "Latin": "Zażółć gęślą jaźń, Việt, İıŞ",
    "Greek": "Έλεγχος δίσκων",
    "Cyrillic": "Проверка дисків",
    "Chinese": "磁盘检查，磁碟檢查",  # noqa: RUF001
    "Japanese": "ディスクの確認",
    "Korean": "디스크 점검",
    "Signs": "None → ReadWrite ≥ 5 µs … ✓",
    "Arabic": "فحص الأقراص",
    "Hebrew": "בדיקת דיסקים",
    "Thai": "ตรวจสอบดิสก์ที่นี่",
    "Devanagari": "डिस्क की परीक्षा",
}
MARKUP = '<b>bold</b> &amp; <img src="missing.png"/> <a href="x"> (\\'
SEAL = "5e" * 32
REVOCATION = RevocationOut(reason="The go-live is put off", revoked_by="second", revoked_at=START)


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """The documents of a system with a cached log disk: blocked, then signed with a waiver, then revoked."""
    with closing(Site(data_dir=tmp_path_factory.mktemp("pdf"))) as site:
        live = GoLive(site, cached(ase(), "ReadWrite", 5, 6))

        def pdf():
            return site.call("GET", f"{live.path}/checklist.pdf").content

        made = {"blocked": pdf()}
        site.do("PUT", "/policy", {"text": POLICY})
        site.do("PATCH", f"{live.path}/golive", {"allow_metadata": True})
        live.benchmark()
        live.waive(finding_id=site.findings("rule=cache-setting")[0]["id"])
        made["ready"] = pdf()
        path = f"/signoffs/{live.signed()['id']}"
        made |= {"signed": pdf(), "json": site.get(f"{path}/record.json")}
        live.do("second", "POST", f"{path}/revocation", {"reason": REVOCATION.reason})
        return made | {"revoked": site.call("GET", f"{path}/record.pdf").content}


@pytest.fixture
def record(story):
    return Record.model_validate(story["json"]["record"])


def pages(pdf):
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        return [" ".join(page.get_textpage().get_text_range().replace("\ufffe", "-").split()) for page in document]


def lacking(text, *wanted):
    """Wherever its lines break."""
    return [each for each in wanted if "".join(each.split()) not in "".join("".join(text).split())]


def with_comment(record, comment):
    return record.model_copy(update={"signed": record.signed.model_copy(update={"comment": comment})})


def hostile(record):
    record = with_comment(
        record.model_copy(deep=True), "\n".join([MARKUP, *SCRIPTS.values(), "a\u202eb\x00😀\ue000\u1200"])
    )
    checklist, long_name = record.checklist, "/" + "W" * 300
    checklist.system.landscape, checklist.system.description = "W" * 100, MARKUP + SCRIPTS["Japanese"]
    checklist.policy_text = "\n".join(f"# line {n} {SCRIPTS['Korean']} {SCRIPTS['Hebrew']}" for n in range(120))
    record.submitted.comment = "many words " * 363 + "the end"
    record.submitted.by = "😀" * 100
    checklist.waivers[0].reason = "Q" * 3993 + "the end"
    tick = TickOut(ticked_by=MARKUP, ticked_at=START, comment="a line\n" * 90, link="https://example.com/" + "x" * 900)
    description = f"{SCRIPTS['Arabic']} (PRD 12) {SCRIPTS['Arabic']}. " * 6
    checklist.items.append(
        Item(id="manual-9", manual_id=9, title="😀" * 100, description=description, state="passed", tick=tick)
    )
    host = checklist.hosts[-1]
    volume = next(volume for volume in host.topology.volumes if volume.role == "data")
    many = [replace(volume.disks[0], key=f"lun-{lun}", lun=lun) for lun in range(64)]
    volumes = [
        replace(volume, mount=long_name, vg=MARKUP, disks=many),
        replace(volume, mount="/😀" * 2000, sids=["QAS"], disks=[]),
        replace(volume, mount=f"/{SCRIPTS['Chinese']}", nfs=True, source="files.example.com:" + long_name),
    ]
    checklist.hosts = [
        host.model_copy(update={"name": "h" * 253, "topology": replace(host.topology, volumes=volumes)}),
        host.model_copy(update={"name": MARKUP, "id": 99, "topology": None}),
    ]
    checklist.benchmarks[0].mount, checklist.benchmarks[0].limits = long_name, []
    return record


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("blocked", ["Draft: not ready", "Cache settings: 1 critical finding, 1 piece of evidence missing"]),
        ("ready", ["Draft: ready but not signed, with 1 waiver", "This is not an approval"]),
        ("signed", ["Signed, with 1 waiver", "UTC, by approver Submitted 2026-03-02", "by operator"]),
        ("signed", ["metadata to be used instead of Azure. It was used for", "The policy turns off 1 rule: "]),
        ("revoked", ["UTC, by second", REVOCATION.reason, "no longer valid"]),
    ],
)
def test_the_first_page_gives_the_verdict_and_what_qualifies_it(story, name, wanted):
    assert lacking(pages(story[name])[0], *wanted) == []


@pytest.mark.parametrize(("name", "marks"), [("ready", ["DRAFT"]), ("signed", []), ("revoked", ["REVOKED"])])
def test_every_page_has_its_number_the_system_the_digest_and_the_standing(story, record, name, marks):
    found = pages(story[name])

    for number, page in enumerate(found, 1):
        assert lacking(page, f"Page {number} of {len(found)}", "record of PRD", record.digest[:12]) == []
        assert re.findall("(DRAFT|REVOKED), NOT", page) == marks


def test_a_signed_record_is_complete_and_in_order(story, record):
    text = " ".join(pages(story["signed"]))
    in_order = [
        *(item.title for item in record.checklist.items),
        "CHG-1",
        "Signatures",
        "Critical, waiver #1",
        LOG,
        "2 stripes of 32 KiB",
        "LUN 5 · 256 GiB Premium SSD P15 Cache: ReadWrite ▲ Critical, waived",
        "Disks, IOPS 100%, reached 15,000 IOPS",
        record.digest,
        story["json"]["seal"],
        f"diskscape verify golive-PRD-{record.digest[:12]}.json",
        "Switched off fstrim-active",
        "cache-setting v",
        "cached_mbps = 4000",
    ]

    body = text.partition("Appendix A:")[0]
    assert record.digest not in body and " passes " not in body and "(rule " not in body
    for wanted in in_order:
        assert wanted in text
        text = text.partition(wanted)[2]


def test_the_same_record_gives_the_same_bytes_whatever_was_made_between(story, record):
    shaped = with_comment(record, SCRIPTS["Devanagari"])
    first = render(shaped, SEAL, None)

    render(hostile(record), SEAL, REVOCATION)

    assert render(shaped, SEAL, None) == first
    assert render(record, story["json"]["seal"], None) == story["signed"]


def test_each_script_is_set_in_an_embedded_font(record):
    pdf = render(with_comment(record, "\n".join(SCRIPTS.values())), SEAL, None)
    text = " ".join(pages(pdf))

    assert "[U+" not in text
    # A reader of PDFs chooses the order of right-to-left words.
    assert lacking(text, *(word for sample in SCRIPTS.values() for word in sample.split())) == []
    assert pdf.count(b"/BaseFont") == pdf.count(b"/FontFile2")


def test_without_the_systems_font_for_them_han_characters_are_code_points(record, monkeypatch):
    monkeypatch.setattr(fonts, "_cjk_file", lambda: None)

    assert lacking(pages(render(with_comment(record, "x龍"), SEAL, None)), "x[U+9F8D]") == []


def test_markup_stays_text_and_what_no_font_shows_is_a_code_point(record):
    text = pages(render(hostile(record), SEAL, None))

    assert lacking(text, MARKUP, "a[U+202E]b[U+0000][U+1F600][U+E000][U+1200]") == []


def test_long_texts_and_large_hosts_lose_nothing_and_stay_on_the_paper(record):
    pdf = render(hostile(record), SEAL, REVOCATION.model_copy(update={"reason": "why\n" * 1000}))
    text = " ".join(pages(pdf))

    assert (text.count("many"), text.count("why"), len("".join(re.findall("Q{3,}", text)))) == (363, 2000, 3993)
    assert lacking(text, *(f"LUN {lun} ·" for lun in range(64)), "# line 119", "NFS share") == []
    assert lacking(text, "Belongs to another system: not checked here", "None is known, so the volumes") == []
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        edges = [each.get_bounds() for page in document for each in page.get_objects(max_depth=1)]
    assert max(right for _, _, right, _ in edges) < 550
    assert min(bottom for _, bottom, _, _ in edges) > 25


def test_a_system_with_no_host_is_a_draft_that_says_so(record):
    empty = record.checklist.model_copy(update={"hosts": [], "benchmarks": [], "waivers": [], "ready": False})
    draft = record.model_copy(update={"checklist": empty, "signed": None, "submitted": None})

    assert lacking(pages(render(draft, None, None)), "Draft: not ready", "No host of this system has reported") == []


def test_a_raw_device_is_drawn_as_a_volume_with_its_role_and_its_finding(site):
    machine, files = raw_log()
    site.report(machine, files=files)

    text = pages(site.call("GET", f"/systems/{site.system('PRD')['id']}/checklist.pdf").content)

    assert lacking(text, "LUN 9 ASE log of PRD · raw device ▲ Critical: cache-setting") == []


def test_a_disk_group_is_drawn_with_its_members_and_its_finding(site):
    machine = cached(asm_machine(), "ReadWrite", 4)
    site.report(machine, files=with_asm(machine, ASM_LABELS))

    text = pages(site.call("GET", f"/systems/{site.system('PRD')['id']}/checklist.pdf").content)

    assert lacking(text, "+OLOG Oracle log of PRD · ASM disk group", "ASM over 2 disks ▲ Critical: cache-setting") == []


def test_a_share_is_drawn_with_its_facts_and_a_declaration_is_said_to_be_one(site):
    machine = hana_on_netapp(log_mibps=12.5)
    site.report(machine, files=with_netapp(machine))
    other = site.report(hana_on_netapp("hdbdb02", node=2))
    site.do("PUT", f"/hosts/{other}/declarations", {"volume": "/hana/log/HDB/mnt00002", "kind": "nfs", "mbps": 300})

    text = pages(site.call("GET", f"/systems/{site.system('HDB')['id']}/checklist.pdf").content)

    share = "NetApp Files 10.1.9.4:/HDB-log-1 Ultra 4,096 GiB 13 MB/s zone 1 ▲ Warning"
    declared = "cannot check: /hana/log/HDB/mnt00002 on hdbdb02", "not checked: NFS server, 300 MB/s"
    assert lacking(text, share, *declared) == []
