"""Draws one strip of a topology: a SID, one of its volumes, and a few rows of that volume's disks."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportlab.lib.colors import Color
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from diskscape.server.pdf.pages import WIDTH
from diskscape.server.pdf.text import GREY, Text

DISKS_PER_ROW = 3
_PADDING, _GAP, _LINK = 3, 4, 12
_SID_WIDTH, _VOLUME_WIDTH = 38, 158
_VOLUME_X = _SID_WIDTH + _LINK
_DISKS_X = _VOLUME_X + _VOLUME_WIDTH + _LINK
_DISK_WIDTH = (WIDTH - _DISKS_X - 1 - _GAP * (DISKS_PER_ROW - 1)) / DISKS_PER_ROW
# How far below its top a line meets a box.
_JOINT = 9


@dataclass(frozen=True)
class Box:
    lines: Sequence[Text]
    alarm: Color | None = None
    """Gives it a heavy frame."""
    dashed: bool = False

    def height(self, width: float) -> float:
        return sum(line.wrap(width - 2 * _PADDING)[1] for line in self.lines) + 2 * _PADDING

    def draw(self, canvas: Canvas, x: float, top: float, width: float, height: float | None = None) -> None:
        height = max(self.height(width), height or 0)
        canvas.saveState()
        canvas.setStrokeColor(self.alarm or GREY)
        canvas.setLineWidth(2 if self.alarm else 0.5)
        canvas.setDash([3, 2] if self.dashed else [])
        canvas.roundRect(x, top - height, width, height, 2)
        top -= _PADDING
        for line in self.lines:
            line.draw_at(canvas, x + _PADDING, top)
            top -= line.height
        canvas.restoreState()


class Strip(Flowable):
    """`sid` is None where the strip above has drawn it. `sid_goes_on` leads its line on to the strip below."""

    def __init__(self, sid: Box | None, volume: Box, disks: Sequence[Box], sid_goes_on: bool) -> None:
        super().__init__()
        self._sid, self._volume, self._sid_goes_on = sid, volume, sid_goes_on
        rows = (disks[start : start + DISKS_PER_ROW] for start in range(0, len(disks), DISKS_PER_ROW))
        self._rows = [(row, max(disk.height(_DISK_WIDTH) for disk in row)) for row in rows]
        of_disks = sum(height + _GAP for _, height in self._rows) - _GAP
        of_sid = sid.height(_SID_WIDTH) if sid else 0
        self.width, self.height = WIDTH, max(of_sid, volume.height(_VOLUME_WIDTH), of_disks) + 2 * _GAP

    def draw(self) -> None:
        canvas, top = self.canv, self.height - _GAP
        canvas.setStrokeColor(GREY)
        canvas.setLineWidth(0.6)
        joint, trunk = top - _JOINT, _SID_WIDTH + _LINK / 2
        canvas.line(_SID_WIDTH if self._sid else trunk, joint, _VOLUME_X, joint)
        canvas.line(trunk, joint if self._sid else self.height, trunk, 0 if self._sid_goes_on else joint)
        if self._sid:
            self._sid.draw(canvas, 0, top, _SID_WIDTH)
        self._volume.draw(canvas, _VOLUME_X, top, _VOLUME_WIDTH)
        trunk = _DISKS_X - _LINK / 2
        if self._rows:
            canvas.line(_VOLUME_X + _VOLUME_WIDTH, joint, trunk, joint)
        for row, height in self._rows:
            canvas.line(trunk, joint, trunk, top - _JOINT)
            left = trunk
            for column, disk in enumerate(row):
                x = _DISKS_X + column * (_DISK_WIDTH + _GAP)
                canvas.line(left, top - _JOINT, x, top - _JOINT)
                disk.draw(canvas, x, top, _DISK_WIDTH, height)
                left = x + _DISK_WIDTH
            top -= height + _GAP
