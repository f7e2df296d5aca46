import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { Hint } from "@/shared/ui/page";
import { settingsIn, type Table } from "./document";
import { changeSubject, valueText } from "./wording";

/** The policy holds only what somebody has set, so each of its values takes the place of a default. */
export function Differences({ document: { format: _, ...settings }, isDraft }: { document: Table; isDraft: boolean }) {
  const rows = settingsIn(settings).map((change, id) => ({ id, ...change }));
  const policy = isDraft ? "Your draft" : "The policy";
  if (rows.length === 0) {
    return (
      <EmptyState title={`${policy} does not differ from the defaults`}>
        The other tabs show the defaults, and administrators can change them there.
      </EmptyState>
    );
  }
  return (
    <>
      <Hint>{policy} sets these values. Everything else has its default, which the other tabs show.</Hint>
      <DataTable
        label="Differences from the defaults"
        minWidth={600}
        rows={rows}
        columns={{ Setting: changeSubject, Value: ({ after }) => valueText(after) }}
      />
    </>
  );
}
