import json
import shlex

from diskscape.core.capture import Capture
from diskscape.core.capture.assembly import assemble
from diskscape.core.capture.commands import understand
from diskscape.core.capture.files import read_capture
from diskscape.core.intake.commands import SOURCES, command_block
from diskscape.core.intake.inventory import inventory
from diskscape.demo import arm_bodies
from tests.support.judging import FIXTURES, ase

PASTED_BLOCK = FIXTURES / "lab/db2-grown/typed/block.txt"


def needed(capture):
    return {each.name: each.state for each in inventory(capture) if each.needed}


def test_four_outputs_are_needed():
    assert needed(Capture({})) == dict.fromkeys(["lsscsi.txt", "lvs.txt", "mount.txt", "imds.json"], "missing")


def test_each_file_has_its_state_and_az_stands_in_for_the_metadata():
    files = {
        "lsscsi.txt": "rubbish",
        "lvs.txt": "LV VG LSize\nlog vg 1.00g",
        "mount.txt": "/dev/md0 on / type xfs (rw)\n/dev/mapper/vg-log on /log type xfs (rw)",
        "azure-vm.json": json.dumps(arm_bodies.vm(ase())),
    }

    assert needed(Capture(files)) == {
        "lsscsi.txt": "unreadable",
        "lvs.txt": "partial",
        "mount.txt": "recognised",
        "azure-vm.json": "recognised",
        "mdstat.txt": "missing",
    }


def test_every_advised_command_is_understood_as_whole():
    for source in SOURCES:
        command = understand(source.typed)
        assert (command.kind, command.doubt) == (source.kind, None)
        assert (shlex.quote(source.command) in command_block()) == source.on_the_vm


def test_what_the_block_prints_in_a_terminal_is_recognised():
    states = {each.name: each.state for each in inventory(read_capture(PASTED_BLOCK))}

    lacking = {name for name, state in states.items() if state != "recognised"}
    assert lacking == {"imds.json", "azure-vm.json", "mdstat.txt", "sapservices.txt", "dmi-uuid.txt"}


def test_a_paste_that_ends_inside_the_block_is_partial():
    text = PASTED_BLOCK.read_text()

    assert list(assemble({}, text[: text.index("/dev/mapper/logvg-log_dir on")]).errors) == ["mount.txt"]
