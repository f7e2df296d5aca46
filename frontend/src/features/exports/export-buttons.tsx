import { Group } from "@mantine/core";
import type { paths } from "@/shared/api/schema";
import { FileLink } from "@/shared/ui/file-link";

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
        <FileLink key={format} path={`/exports/${list}.${format}?${query}`}>
          {LISTS[list]} {format.toUpperCase()}
        </FileLink>
      ))}
    </Group>
  );
}
