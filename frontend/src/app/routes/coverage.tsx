import { Group } from "@mantine/core";
import { AzureNotice } from "@/features/azure/azure-notice";
import { useCoverageTotals } from "@/features/coverage/api";
import { SystemCoverage } from "@/features/coverage/system-coverage";
import { UnattachedDisks } from "@/features/coverage/unattached-disks";
import { VmList } from "@/features/coverage/vm-list";
import { AddHostButton } from "@/features/enrolment/add-host-button";
import { ImportHostButton } from "@/features/import/import-host-button";
import { Hint, Page } from "@/shared/ui/page";
import { UrlTabs } from "@/shared/ui/url-tabs";

export default function CoverageRoute() {
  const totals = useCoverageTotals().data;
  return (
    <Page
      title="Coverage"
      beside={
        totals && (
          <Hint>
            Hosts: {totals.agent} with an agent, {totals.paste} imported, {totals.azure} from Azure alone
          </Hint>
        )
      }
      actions={
        <Group gap="xs">
          <ImportHostButton />
          <AddHostButton />
        </Group>
      }
    >
      <AzureNotice />
      <UrlTabs
        tabs={{
          systems: { label: "By system", content: <SystemCoverage /> },
          discovered: { label: "Found in Azure", count: totals?.discovered, content: <VmList state="discovered" /> },
          unsigned: { label: "Other VMs", count: totals?.unsigned, content: <VmList state="unsigned" /> },
          ignored: { label: "Ignored", count: totals?.ignored, content: <VmList state="ignored" /> },
          disks: { label: "Unattached disks", count: totals?.unattached_disks, content: <UnattachedDisks /> },
        }}
      />
    </Page>
  );
}
