import { Group } from "@mantine/core";
import { api, unwrap } from "@/shared/api/client";
import { useHasRole } from "@/shared/api/session";
import type { Schemas } from "@/shared/api/types";
import { joined } from "@/shared/lib/format";
import { DATABASES } from "@/shared/lib/labels";
import { ConfirmButton } from "@/shared/ui/dialog";
import { Hint } from "@/shared/ui/page";
import { Time } from "@/shared/ui/time";
import { CORRECTED_ROLES } from "./roles";

const remove = (correction_id: number) =>
  unwrap(api.DELETE("/api/v1/corrections/{correction_id}", { params: { path: { correction_id } } }));

export function CorrectionList({ corrections }: { corrections: Schemas["CorrectionOut"][] }) {
  const isOperator = useHasRole("operator");
  return corrections.map(({ id, mount, disk, sid, database, role, made_by, made_at }) => (
    <Group key={id} gap="xs" justify="space-between">
      <Hint>
        <strong>{mount ?? "The host"}</strong> {disk ? `(${disk}) is confirmed as` : "is corrected to"}{" "}
        {joined([sid, database && DATABASES[database], role && CORRECTED_ROLES[role]], " ")} by {made_by},{" "}
        <Time at={made_at} />
        {disk && ". It counts only while that disk is there and the host has not reported."}
      </Hint>
      {isOperator && (
        <ConfirmButton
          label="Remove correction"
          title={`Remove the correction of ${mount ?? "the host's SID"}?`}
          run={() => remove(id)}
        >
          The host is checked again, based on its {disk ? "disks' names and tags" : "own paths"}.
        </ConfirmButton>
      )}
    </Group>
  ));
}
