import shutil
import zipfile

import pytest

from diskscape.core.capture import MAX_BYTES, MAX_FILES, UnusableCapture
from diskscape.core.capture.files import read_capture
from tests.support.judging import FIXTURES

HOST = FIXTURES / "lab/old-tools"


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize("inside", [(HOST, "."), (HOST.parent, HOST.name)], ids=["flat", "wrapped"])
def test_an_archive_reads_as_its_folder(tmp_path, kind, inside):
    archive = tmp_path / shutil.make_archive(tmp_path / "capture", kind, *inside)

    assert read_capture(archive) == read_capture(HOST)


def test_collection_errors_come_with_the_capture():
    assert "lvs.json" in read_capture(HOST).errors


def test_a_cut_archive_is_refused(tmp_path):
    archive = tmp_path / shutil.make_archive(tmp_path / "capture", "gztar", HOST)
    archive.write_bytes(archive.read_bytes()[:900])

    with pytest.raises(UnusableCapture, match="nor a whole"):
        read_capture(archive)


@pytest.mark.parametrize(
    "members", [{"big": b" " * (MAX_BYTES + 1)}, {str(n): b"" for n in range(MAX_FILES + 1)}], ids=["size", "count"]
)
def test_too_much_is_refused(tmp_path, members):
    with zipfile.ZipFile(tmp_path / "c.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)

    with pytest.raises(UnusableCapture, match="too large"):
        read_capture(tmp_path / "c.zip")
