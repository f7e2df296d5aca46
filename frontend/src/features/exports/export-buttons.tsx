import { Button, Group } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import type { paths } from "@/shared/api/schema";

const LISTS = {
  findings: "Findings",
  "system-disks": "Disks",
  "host-disks": "Disks",
  audit: "Log",
  readiness: "Readiness",
  cost: "Cost",
  savings: "Savings",
};

type List = keyof typeof LISTS;
type Filters<Of extends List> = NonNullable<paths[`/api/v1/exports/${Of}.{format}`]["get"]["parameters"]["query"]>;

/** Links, so that the browser streams the file to disk. They cover every page of the filtered list. */
export function ExportButtons<Of extends List>({ list, filters }: { list: Of; filters: Filters<Of> }) {
  const query = new URLSearchParams(
    Object.entries(filters).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
  );
  return (
    <Group gap={6} ml={{ xs: "auto" }} wrap="nowrap">
      {["csv", "xlsx"].map((format) => (
        <Button
          key={format}
          component="a"
          href={`/api/v1/exports/${list}.${format}?${query}`}
          download
          variant="default"
          size="xs"
          leftSection={<IconDownload size={14} />}
        >
          {LISTS[list]} {format.toUpperCase()}
        </Button>
      ))}
    </Group>
  );
}
