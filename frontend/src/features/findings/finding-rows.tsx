import { Checkbox, Table } from "@mantine/core";
import { IconArrowDown, IconArrowUp } from "@tabler/icons-react";
import type { Finding } from "@/shared/api/types";
import { keysOf } from "@/shared/lib/labels";
import { selecting, selectionOf, volumeKeyOf } from "@/shared/lib/selection";
import { useUrlState } from "@/shared/lib/use-url-state";
import { levelOf } from "@/shared/lib/waived";
import { FindingBadge } from "@/shared/ui/finding-badge";
import { SystemLinks } from "@/shared/ui/links";
import { Age } from "@/shared/ui/time";
import { DueDate } from "./due-date";
import type { Selection } from "./selection";
import classes from "./table.module.css";
import { COLUMNS, FIRST_PAGE, useView } from "./view";

type Props = { findings: Finding[]; selection: Selection; lot: string };

export function FindingRows({ findings, selection, lot }: Props) {
  const url = useUrlState();
  const { order, openId } = useView();
  const Arrow = order.reverse ? IconArrowUp : IconArrowDown;
  return (
    <Table aria-label="Open findings" className={classes.table} highlightOnHover verticalSpacing={3}>
      <Table.Thead>
        <Table.Tr>
          <Table.Td w={30} />
          {keysOf(COLUMNS).map((sort) => {
            const isSorted = order.sort === sort;
            const direction = order.reverse === (sort === "severity") ? "ascending" : "descending";
            return (
              <Table.Th key={sort} scope="col" data-column={sort} aria-sort={isSorted ? direction : undefined}>
                <button
                  type="button"
                  onClick={() => url.set({ sort, reverse: isSorted && !order.reverse ? "1" : null, ...FIRST_PAGE })}
                >
                  {COLUMNS[sort]} {isSorted && <Arrow size={12} aria-hidden />}
                </button>
              </Table.Th>
            );
          })}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {findings.map((finding) => {
          const isOpen = finding.id === openId;
          const volume = volumeKeyOf(finding);
          return (
            <Table.Tr key={finding.id} data-rule={finding.rule} data-tone={levelOf(finding)} data-open={isOpen}>
              <Table.Td>
                <Checkbox
                  size="xs"
                  aria-label={`Select: ${finding.summary} on ${finding.host} ${volume ?? ""}`}
                  checked={selection.hasRow(finding.id, lot)}
                  onChange={() => selection.toggleRow(finding.id, lot)}
                />
              </Table.Td>
              <Table.Td>
                <FindingBadge severity={finding.severity} waived={finding.waived} />
              </Table.Td>
              <Table.Td data-column="rule">
                <button
                  type="button"
                  className={classes.summary}
                  aria-expanded={isOpen}
                  onClick={() => url.set({ open: isOpen ? null : String(finding.id) }, { replace: true })}
                >
                  {finding.summary}
                </button>{" "}
                <span className={classes.quiet}>
                  {volume} {finding.suspected && <em>(suspected)</em>}
                </span>
              </Table.Td>
              <Table.Td>
                <SystemLinks systems={finding.systems} search={selecting(selectionOf(finding))} />
                {finding.landscape !== "default" && <span className={classes.quiet}> {finding.landscape}</span>}
              </Table.Td>
              <Table.Td data-column="host">{finding.host}</Table.Td>
              <Table.Td data-column="owner">{finding.owner?.name}</Table.Td>
              <Table.Td data-column="due">{finding.due_on && <DueDate day={finding.due_on} />}</Table.Td>
              <Table.Td data-column="opened">
                <Age at={finding.opened_at} />
              </Table.Td>
            </Table.Tr>
          );
        })}
      </Table.Tbody>
    </Table>
  );
}
