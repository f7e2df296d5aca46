import { List, Paper } from "@mantine/core";
import { Link } from "react-router";
import { HostCommand } from "@/shared/ui/host-command";
import { Section } from "@/shared/ui/page";

export function NoLoad({ name = "this system" }: { name?: string }) {
  return (
    <Paper withBorder p="md">
      <Section
        title={`No load has been recorded for ${name}`}
        about="Without samples, Diskscape cannot tell whether the disks were slow."
      >
        <List size="sm" spacing="xs">
          <List.Item>
            <Link to="/hosts/add">Install or update the agent</Link>. Its sampler reads the load every 10 seconds, and
            the next report brings the samples here.
          </List.Item>
          <List.Item>
            For a time in the past, sysstat may have recorded the load. Run this on the host, with the day of the month
            in place of DD, and add the file with “Add a recording”:
            <HostCommand command="LC_ALL=C sadf -d /var/log/sa/sa*DD -- -d -p > load.txt" />
          </List.Item>
          <List.Item>
            To record the next hour without an agent:
            <HostCommand command="LC_ALL=C S_TIME_FORMAT=ISO iostat -dxNt 10 360 > load.txt" />
          </List.Item>
        </List>
      </Section>
    </Paper>
  );
}
