import { Paper, Table } from "@mantine/core";
import type { ReactNode } from "react";
import classes from "./ui.module.css";

type Props<Row> = {
  label: string;
  rows: Row[];
  /** By heading. A column that is false is left out. */
  columns: Record<string, false | ((row: Row) => ReactNode)>;
  minWidth?: number;
};

export function DataTable<Row extends { id: string | number }>({ label, rows, columns, minWidth = 720 }: Props<Row>) {
  const shown = Object.entries(columns).flatMap(([heading, cell]) => (cell ? [{ heading, cell }] : []));
  return (
    <Paper withBorder className={classes.table} tabIndex={0}>
      <Table
        aria-label={label}
        style={{ "--min-width": `${minWidth}px` }}
        highlightOnHover
        verticalSpacing={6}
        horizontalSpacing="sm"
      >
        <Table.Thead>
          <Table.Tr>
            {shown.map(({ heading }) => (
              <Table.Th key={heading} scope="col">
                {heading}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={row.id}>
              {shown.map(({ heading, cell }) => (
                <Table.Td key={heading} data-heading={heading}>
                  {cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Paper>
  );
}
