import { AzureNotice } from "@/features/azure/azure-notice";
import { ExportButtons } from "@/features/exports/export-buttons";
import { Guide } from "@/features/first-steps/guide";
import { FirstStepsReminder } from "@/features/first-steps/reminder";
import { HostsNotice } from "@/features/landscape/hosts-notice";
import { Overview } from "@/features/landscape/overview";
import { SystemsTable } from "@/features/landscape/systems-table";
import { MostThrottled } from "@/features/load/most-throttled";
import { useRulesOff } from "@/features/policy/rules-off";
import { useLandscape } from "@/shared/api/overview";
import { plural } from "@/shared/lib/format";
import { Loaded } from "@/shared/ui/loaded";
import { Hint, Page } from "@/shared/ui/page";

export function LandscapeRoute() {
  const query = useLandscape();
  const rulesOff = useRulesOff();
  const systems = Object.values(query.data?.systems ?? {}).reduce((sum, count) => sum + count, 0);
  const size = query.data && `${plural(systems, "system")}, ${plural(query.data.hosts, "host")}`;
  return (
    <Page title="Landscape" beside={systems > 0 && <Hint>{size}</Hint>}>
      <Loaded query={query}>
        {(landscape) =>
          landscape.hosts === 0 ? (
            <>
              <Hint>There are no hosts yet. Connect Azure to see your SAP systems within minutes.</Hint>
              <Guide />
            </>
          ) : (
            <>
              <FirstStepsReminder />
              {systems > 0 && (
                <Overview landscape={landscape} rulesOff={rulesOff}>
                  <MostThrottled />
                </Overview>
              )}
              <HostsNotice landscape={landscape} />
              <AzureNotice />
              <SystemsTable
                landscapes={landscape.landscapes}
                actions={(filters) => <ExportButtons list="system-disks" filters={filters} />}
              />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
