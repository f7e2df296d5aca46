from tests.support.judging import ase, hana
from tests.support.rule_checks import NO_RELEASE, NOT_APPLICABLE, NOT_EVALUATED, PASSED, RHEL_8, RuleCheck, on_release

rule = RuleCheck("fstrim-active")
TRIMMED = {"fstrim.txt": "fstrim.timer: active\ncron: /etc/cron.weekly/trim\n"}


def test_each_job_gets_a_step():
    finding = rule.finding(hana(), files=TRIMMED)

    assert (finding.severity, finding.sids) == ("info", ["HDB"])
    assert finding.fix_steps == [
        "Turn the timer off: sudo systemctl disable --now fstrim.timer",
        "Remove the call of fstrim from /etc/cron.weekly/trim.",
    ]


def test_no_job_passes():
    assert rule.result(hana(), "host") == PASSED


def test_it_applies_only_to_hana_on_sles():
    assert rule.result(ase(), "host", files=TRIMMED) == NOT_APPLICABLE
    assert rule.result(on_release(hana(), RHEL_8), "host", files=TRIMMED) == NOT_APPLICABLE


def test_without_the_jobs_or_the_release_it_is_not_evaluated():
    assert rule.result(hana(), "host", without=["fstrim.txt"]) == NOT_EVALUATED
    assert rule.result(hana(), "host", files=TRIMMED, **NO_RELEASE) == NOT_EVALUATED
