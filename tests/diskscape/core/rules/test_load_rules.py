from datetime import timedelta

from diskscape.core.evaluate import evaluate
from diskscape.core.model.load import VM_CACHED, LoadHistory, Use
from diskscape.core.performance.load.use import DAY, history_of
from diskscape.core.rules.support.context import Context, History
from tests.support.judging import DATA, LOG, ase, hana, judged
from tests.support.made_up_load import MB, T0, at, layout_of, load_of, on, reading, writing
from tests.support.rule_checks import IN_QA, NOT_APPLICABLE, NOT_EVALUATED, PASSED, RuleCheck, changed, from_arm

FAILED, MIDNIGHT = "failed", T0 // DAY * DAY
LAYOUT = layout_of(ase())
USUAL, AT_LIMIT = on(5, 6, load=writing(50, ms=2)), on(5, 6, load=writing(1100, ms=20))


class Watched:
    """A host whose rules keep their state from one look to the next."""

    def __init__(self, rule, mount, machine=None, **options):
        self.rule, self.mount, self.kept = rule, mount, {}
        self.change(machine or ase(), **options)

    def change(self, machine, **options):
        self.inputs = judged(machine, **options).inputs

    def look(self, load, seconds=0):
        history = History(at(seconds), timedelta(minutes=15), has_agent=True, kept=self.kept)
        judgement = evaluate(self.inputs.host, Context(at(seconds), history, load=load), self.inputs.policy)
        self.kept = judgement.kept
        [self.outcome] = [each for each in judgement.outcomes[self.rule] if each.subject.mount == self.mount]
        return self.outcome.result

    def after(self, *phases):
        seconds = sum(seconds for seconds, _ in phases)
        return self.look(history_of(load_of(LAYOUT, *phases, step=60), LAYOUT, at(seconds)), seconds)

    def on_day(self, day, sampled, **use):
        whole = {"sampled": DAY, "checked": DAY, "timed": DAY, "write_ms": 2}
        return self.look(
            LoadHistory((), {self.mount: [Use(MIDNIGHT + n * DAY, **whole | use) for n in sampled]}), day * DAY
        )


def test_without_load_no_rule_has_anything_to_say():
    rules = ("io-throttled", "io-latency", "burst-dependent", "oversized")

    assert {RuleCheck(rule).result(ase(), LOG) for rule in rules} == {NOT_APPLICABLE}
    assert {Watched(rule, LOG).on_day(0, []) for rule in rules[:3]} == {NOT_EVALUATED}


def test_five_minutes_at_a_limit_are_too_many_for_a_log_and_thirty_for_data():
    batch, in_qa = on(2, 3, 4, load=reading(5000)), Watched("io-throttled", LOG, **IN_QA)

    assert Watched("io-throttled", LOG).after((240, AT_LIMIT)) == PASSED
    assert [Watched("io-throttled", DATA).after((seconds, batch)) for seconds in (1740, 1800)] == [PASSED, FAILED]
    assert in_qa.after((180, AT_LIMIT), (600, USUAL), (120, AT_LIMIT)) == FAILED
    assert in_qa.outcome.fault.severity == "info"
    assert (
        Watched("io-throttled", LOG, policy=RuleCheck("io-throttled").policy(log_minutes=2)).after((120, AT_LIMIT))
        == FAILED
    )


def test_only_seven_days_of_samples_without_it_fix_it():
    host = Watched("io-throttled", LOG)
    host.after((300, AT_LIMIT))

    assert (host.outcome.fault.severity, host.outcome.fault.luns) == ("warning", (5, 6))
    assert [host.on_day(6, range(7)), host.look(None, 20 * DAY), host.on_day(20, range(15, 20))] == [FAILED] * 3
    assert host.on_day(22, range(15, 23), checked=0) == FAILED
    assert host.on_day(22, range(15, 23)) == PASSED


def test_a_limit_that_only_azure_monitor_showed_is_not_fixed_without_it():
    host = Watched("io-throttled", DATA)
    host.after((1800, on(2, 3, 4, load=reading(20_000, ms=0.3)) | {VM_CACHED: {"iops_percent": 100}}))

    assert (host.on_day(8, range(9), cache_unchecked=DAY // 2), host.on_day(8, range(9))) == (FAILED, PASSED)


def test_a_disk_without_samples_may_have_taken_the_vm_to_its_limit():
    assert Watched("io-throttled", LOG).after((600, USUAL)) == PASSED
    assert Watched("io-throttled", LOG).after((600, USUAL | on(8, load=None))) == NOT_EVALUATED


def test_late_samples_keep_it_open():
    host = Watched("io-throttled", LOG)
    host.after((300, AT_LIMIT))

    assert host.on_day(9, range(9), held=300) == FAILED


def test_a_limit_above_the_load_fixes_it_at_once_and_an_unknown_one_does_not():
    host = Watched("io-throttled", LOG)
    host.after((300, AT_LIMIT))
    host.change(ase(), without=["imds.json"])

    assert host.after((300, AT_LIMIT)) == FAILED
    host.change(changed(ase(), 5, 6, gib=512))
    assert host.after((300, AT_LIMIT)) == PASSED


def test_a_larger_vm_fixes_it_although_the_disk_of_the_backup_stays_at_its_limit():
    small, large = (changed(ase(size=f"Standard_E{cpus}s_v3"), 8, gib=1024) for cpus in (8, 64))
    host, layout = Watched("io-throttled", LOG, small), layout_of(small)
    history = history_of(load_of(layout, (600, USUAL | on(8, load=writing(720, 256 << 10)))), layout, at(600))

    assert (host.look(history, 600), len(history.episodes[0].limits)) == (FAILED, 2)
    host.change(large)
    assert host.look(history, 700) == PASSED


def test_log_writes_must_be_slow_for_15_minutes_at_no_limit_and_with_real_load():
    def result(seconds, load):
        return Watched("io-latency", LOG).after((4 * 3600, USUAL), (seconds, on(5, 6, load=load)))

    assert result(900, writing(50, ms=14)) == result(900, writing(1.5, ms=330)) == FAILED
    assert {result(840, writing(50, ms=14)), result(900, writing(1, ms=14)), result(900, writing(1100, ms=14))} == {
        PASSED
    }
    assert result(900, writing(50, ms=4.5)) == PASSED


def test_lasting_slowness_does_not_become_usual():
    host = Watched("io-latency", LOG)
    host.after((4 * 3600, USUAL), (900, on(5, 6, load=writing(50, ms=14))))

    assert host.on_day(30, range(30), write_ms=14, slowest_ms=14, slowest_at=T0 + 29 * DAY) == FAILED
    assert (host.on_day(40, range(31, 41), timed=0), host.on_day(40, range(31, 41))) == (FAILED, PASSED)


def test_bursting_on_three_days_of_a_week_is_a_note_until_the_disks_are_faster():
    [day] = history_of(load_of(LAYOUT, (600, on(5, 6, load=writing(2000)))), LAYOUT, at(600)).days[LOG]
    host, bursting = Watched("burst-dependent", LOG), {"on_credits": day.on_credits, "peak_iops": day.peak_iops}

    assert [host.on_day(7, range(count), **bursting) for count in (2, 3)] == [NOT_EVALUATED, FAILED]
    assert host.on_day(7, range(7)) == PASSED
    host.change(changed(ase(size="Standard_E64s_v3"), 5, 6, gib=1024))
    assert host.on_day(7, range(7), **bursting) == PASSED


def on_v2(iops, mbps):
    machine = hana(premium_v2=True)
    return Watched("oversized", "/hana/data", machine, arm=from_arm(machine, {1: {"iops": iops, "mbps": mbps}}))


def test_a_month_under_a_fifth_of_a_paid_speed_is_oversized_but_never_below_what_hana_needs():
    host, little = on_v2(40_000, 1200), {"peak_iops": 900, "peak_throughput": 50 * MB}

    assert [host.on_day(0, range(-days, 0), **little) for days in (29, 30)] == [NOT_EVALUATED, FAILED]
    assert "keep 5,000 IOPS and 400 MB/s" in host.outcome.fault.fix.text
    assert host.outcome.fault.fix.change.disks == {1: {"iops": 5000, "mbps": 400}}
    assert host.on_day(0, range(-30, 0), peak_iops=8000, peak_throughput=240 * MB) == PASSED
    assert on_v2(5000, 425).on_day(0, range(-30, 0), **little) == PASSED


def test_a_raised_performance_tier_is_paid_for_and_the_tier_of_the_size_is_not():
    machine = ase()
    raised = Watched("oversized", LOG, machine, arm=from_arm(machine, {5: {"tier": "P40"}, 6: {"tier": "P40"}}))

    assert raised.on_day(0, range(-30, 0), peak_iops=500) == FAILED
    assert raised.outcome.fault.fix.change.disks == {5: {"tier": None}, 6: {"tier": None}}
    assert Watched("oversized", LOG).on_day(0, range(-30, 0), peak_iops=5) == PASSED
