import { Notice } from "@/shared/ui/notice";
import type { Table } from "./document";
import { writeCacheRisks } from "./wording";

export function WriteCacheWarning({ document }: { document: Table }) {
  const risks = writeCacheRisks(document);
  if (risks.length === 0) return null;
  return (
    <Notice tone="critical" title={`ReadWrite is allowed on ${risks.join(", ")}.`}>
      With a write cache, a crash of the Azure host can lose committed transactions and corrupt the database. Under this
      policy, such a disk passes the cache check.
    </Notice>
  );
}
