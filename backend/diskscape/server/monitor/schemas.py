"""What the route of Azure Monitor gives."""

from pydantic import Field

from diskscape.server.web import Out


class HostMonitorOut(Out):
    id: int
    is_asking: bool = Field(description="Whether Azure Monitor is being asked for a part of the period")
    problems: list[str] = Field(description="Why load from Azure Monitor is missing or late")
    notes: list[str] = Field(description="What it has no metrics of")


class MonitorOut(Out):
    hosts: list[HostMonitorOut] = Field(description="Those for which Azure Monitor can be asked")
