import { CheckVerdict } from "@/features/findings/check-verdict";
import { useCommands } from "@/features/import/api";
import { ImportHost } from "@/features/import/import-host";
import { RecordingButton } from "@/features/load/recording";
import { useHasRole } from "@/shared/api/session";
import { EmptyState } from "@/shared/ui/empty-state";
import { Loaded } from "@/shared/ui/loaded";
import { Hint, Page } from "@/shared/ui/page";

export default function ImportHostRoute() {
  const commands = useCommands();
  return (
    <Page
      title="Import a host"
      beside={<Hint>Check a VM once from command output, without an agent.</Hint>}
      actions={<RecordingButton />}
    >
      {useHasRole("operator") ? (
        <Loaded query={commands}>
          {(loaded) => <ImportHost commands={loaded} verdict={(check) => <CheckVerdict check={check} />} />}
        </Loaded>
      ) : (
        <EmptyState title="You need the operator role">
          Ask an operator to do this, or an administrator to change your role.
        </EmptyState>
      )}
    </Page>
  );
}
