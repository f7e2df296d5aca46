import { api, unwrap } from "@/shared/api/client";
import { useHasRole } from "@/shared/api/session";
import type { Finding } from "@/shared/api/types";
import { volumeKeyOf } from "@/shared/lib/selection";
import { ConfirmButton } from "@/shared/ui/dialog";
import { Hint } from "@/shared/ui/page";

const confirm = (finding_id: number) =>
  unwrap(api.POST("/api/v1/findings/{finding_id}/confirmation", { params: { path: { finding_id } } }));

export function ConfirmGone({ finding }: { finding: Finding }) {
  if (!useHasRole("operator")) return <Hint>If it was removed on purpose, an operator can confirm that here.</Hint>;
  return (
    <div>
      <ConfirmButton
        label="Confirm that it is gone"
        title={`Was ${volumeKeyOf(finding)} removed on purpose?`}
        run={() => confirm(finding.id)}
      >
        The finding is withdrawn, and Diskscape no longer expects this volume on {finding.host}. The audit log records
        your name.
      </ConfirmButton>
    </div>
  );
}
