import { Button, Switch } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import { useAbout } from "@/shared/api/overview";
import { useHasRole } from "@/shared/api/session";
import { useAction } from "@/shared/api/use-action";
import { usePaged } from "@/shared/api/use-paged";
import { useUrlState } from "@/shared/lib/use-url-state";
import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { ErrorNotice } from "@/shared/ui/notice";
import { Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { Age } from "@/shared/ui/time";

const listVms = (query: { dismissed?: boolean; limit: number }) =>
  unwrap(api.GET("/api/v1/azure/vms-without-agent", { params: { query } }));

export const useCountOfVmsWithoutAgent = () =>
  useQuery({ queryKey: ["vms-without-agent", "count"], queryFn: () => listVms({ limit: 1 }) }).data?.total;

export function VmsWithoutAgent() {
  const url = useUrlState();
  const dismissed = url.get("dismissed") === "true";
  const list = usePaged(["vms-without-agent", dismissed], (range) => listVms({ dismissed, ...range }));
  const mark = useAction(({ id, ...body }: { id: number; dismissed: boolean }) =>
    unwrap(api.PATCH("/api/v1/azure/vms/{vm_id}", { params: { path: { vm_id: id } }, body })),
  );
  const isOperator = useHasRole("operator");
  const empty = useAbout().data?.azure_configured ? (
    <EmptyState title={dismissed ? "No VM has been dismissed" : "The latest sweep found none"} />
  ) : (
    <EmptyState title="Only Azure can list these VMs">
      <Link to="/settings">Connect Azure</Link>
    </EmptyState>
  );

  return (
    <Section
      title="Linux VMs without agent"
      about="They share a resource group with a reporting host, and nothing checks their disks. Enrol those that run SAP; an operator can dismiss the others."
      actions={
        <Switch
          label="Show dismissed"
          checked={dismissed}
          onChange={() => url.set({ dismissed: dismissed ? null : "true", page: null })}
        />
      }
    >
      <ErrorNotice error={mark.error} />
      <PagedList list={list} empty={empty}>
        {(vms) => (
          <DataTable
            label="VMs without agent"
            rows={vms}
            columns={{
              VM: (vm) => <strong title={vm.resource_id}>{vm.name}</strong>,
              "Resource group": (vm) => vm.resource_group,
              Subscription: (vm) => <code>{vm.subscription_id}</code>,
              Power: (vm) => vm.power_state ?? "unknown",
              Seen: (vm) => <Age at={vm.observed_at} />,
              Action:
                isOperator &&
                ((vm) => (
                  <Button
                    variant="default"
                    size="compact-xs"
                    disabled={mark.isPending}
                    onClick={() => mark.mutate({ id: vm.id, dismissed: !vm.dismissed_at })}
                  >
                    {vm.dismissed_at ? "Restore" : "Dismiss"}
                  </Button>
                )),
            }}
          />
        )}
      </PagedList>
    </Section>
  );
}
