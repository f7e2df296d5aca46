"""The report as a file, and as a mail that carries that file."""

import re
from base64 import b64encode

from diskscape.server.alerts.mail import Attachment, WithAttachment
from diskscape.server.monthly.schemas import MonthlyReportOut


def as_pdf(report: MonthlyReportOut) -> tuple[str, bytes]:
    """Its name and its content."""
    # ReportLab is slow to import, and few requests need it.
    from diskscape.server.monthly.document import render

    parts = "diskscape", *re.findall(r"[A-Za-z0-9]+", report.landscape), report.month
    return f"{'-'.join(parts)}.pdf", render(report)


def as_mail(report: MonthlyReportOut, landscape_id: int, url: str) -> WithAttachment:
    name, content = as_pdf(report)
    return WithAttachment(
        kind="monthly",
        tone=report.tone,
        subject=f"Monthly report for {report.month_name}, landscape {report.landscape}",
        link=url,
        paragraphs=[
            " ".join(report.verdict),
            *(f"{number}. {decision}" for number, decision in enumerate(report.decisions, 1)),
            *(f"{each.label}: {each.value} ({report.previous_name}: {each.before})" for each in report.figures),
            report.basis,
            f"The full report is attached. It is also at {url}/report?landscape={landscape_id}&month={report.month}",
        ],
        attachment=Attachment(name=name, base64=b64encode(content).decode()),
    )
