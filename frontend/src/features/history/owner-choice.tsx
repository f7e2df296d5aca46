import { Group } from "@mantine/core";
import { useHasRole } from "@/shared/api/session";
import type { Finding } from "@/shared/api/types";
import { useAction } from "@/shared/api/use-action";
import { Choice } from "@/shared/ui/choice";
import { ErrorNotice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { assignFinding, usePossibleOwners } from "./api";

export function OwnerChoice({ finding: { id, owner } }: { finding: Finding }) {
  const users = usePossibleOwners();
  const action = useAction((userId: string | null) => assignFinding(id, userId ? Number(userId) : null));
  if (!useHasRole("operator")) return <Hint>Owner: {owner?.name ?? "nobody"}</Hint>;
  // A deactivated owner is no longer on offer, but is still shown.
  const choices = [...(users.data ?? []), ...(owner ? [owner] : [])].map((user) => [user.id, user.name]);
  return (
    <Group gap="xs">
      <ErrorNotice error={action.error ?? users.error} />
      <Hint>Owner</Hint>
      <Choice
        aria-label="Owner"
        none="Nobody"
        choices={Object.fromEntries(choices)}
        value={owner && String(owner.id)}
        disabled={action.isPending}
        onChange={(userId: string | null) => action.mutate(userId)}
      />
    </Group>
  );
}
