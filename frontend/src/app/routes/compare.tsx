import { Group } from "@mantine/core";
import { SideBySide } from "@/features/compare/side-by-side";
import { SystemPicker } from "@/features/compare/system-picker";
import { useUrlState } from "@/shared/lib/use-url-state";
import { EmptyState } from "@/shared/ui/empty-state";
import { Page } from "@/shared/ui/page";

export default function CompareRoute() {
  const url = useUrlState();
  const otherId = url.id("other");
  const first = url.id("system") ?? otherId;
  return (
    <Page title="Compare">
      <Group gap="xs">
        <SystemPicker param="system" label="System" placeholder="Search SID or host" />
        <SystemPicker param="other" label="Second system" placeholder="None: compare its own hosts" />
      </Group>
      {first ? (
        <SideBySide systemId={first} otherId={otherId} />
      ) : (
        <EmptyState title="Choose a system">
          One system shows its nodes side by side. Add a second one to compare QA with production, for example.
        </EmptyState>
      )}
    </Page>
  );
}
