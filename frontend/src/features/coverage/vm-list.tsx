import { Checkbox, Group } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { useAbout } from "@/shared/api/overview";
import { useHasRole } from "@/shared/api/session";
import type { Schemas } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";
import { joined, plural } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/use-url-state";
import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { NoMatch, SearchFilter } from "@/shared/ui/filters";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { ToneBadge } from "@/shared/ui/status-badge";
import { listVms, type VmState } from "./api";
import { Decisions } from "./decisions";
import { Sign } from "./sign";

const ABOUT: Record<VmState, string> = {
  discovered: "These VMs show a sign of SAP and have no agent. They are checked from Azure alone.",
  unsigned:
    "Nothing shows that these VMs run SAP, so they are not checked. Adopt those that do, or name your own SID tags in the policy.",
  ignored: "These VMs were ignored, or their hosts were retired. Diskscape does not add them again by itself.",
};

export function VmList({ state }: { state: VmState }) {
  const q = useUrlState().get("q");
  const list = usePaged(["coverage", "vms", state, q], (range) => listVms({ state, q, ...range }), { size: 200 });
  const [ids, setIds] = useState<number[]>([]);
  const [outcome, setOutcome] = useState<Schemas["VmDecisionOut"]>();
  const isOperator = useHasRole("operator");
  const shown = list.query.data?.items ?? [];
  // What a search or another page hides is never changed.
  const chosen = shown.filter((vm) => ids.includes(vm.id));
  const isConnected = useAbout().data?.azure_configured !== false;
  const empty = q ? (
    <NoMatch what="VM" filters={{ q }} />
  ) : (
    <EmptyState title={isConnected ? "There are no VMs in this list" : "Azure is not connected"}>
      {!isConnected && <Link to="/settings">Connect Azure</Link>}
    </EmptyState>
  );

  return (
    <>
      <Hint>{ABOUT[state]}</Hint>
      <Group gap="sm">
        <SearchFilter label="Search VM or resource group" />
        {isOperator && (
          <Checkbox
            label={`Select all on this page${chosen.length ? ` (${chosen.length} selected)` : ""}`}
            disabled={shown.length === 0}
            checked={chosen.length > 0}
            indeterminate={chosen.length > 0 && chosen.length < shown.length}
            onChange={() => setIds(chosen.length ? [] : shown.map((vm) => vm.id))}
          />
        )}
        <Decisions
          state={state}
          vms={chosen}
          onDone={(result) => {
            setOutcome(result);
            setIds([]);
          }}
        />
      </Group>
      {outcome && (
        <Notice
          role="status"
          tone={outcome.skipped.length ? "warning" : "info"}
          title={`Saved for ${plural(outcome.changed, "VM")}.`}
        >
          {outcome.skipped.map(({ id, name, reason }) => (
            <div key={id}>
              {name} was not changed: {reason}.
            </div>
          ))}
        </Notice>
      )}
      <PagedList list={list} empty={empty}>
        {(vms) => (
          <DataTable
            label="VMs"
            rows={vms}
            minWidth={900}
            columns={{
              VM: (vm) => (
                <Group gap="xs" wrap="nowrap">
                  {isOperator && (
                    <Checkbox
                      aria-label={`Select ${vm.name}`}
                      checked={ids.includes(vm.id)}
                      onChange={() => setIds(ids.includes(vm.id) ? ids.filter((id) => id !== vm.id) : [...ids, vm.id])}
                    />
                  )}
                  <strong title={vm.resource_id}>
                    {vm.host_id ? <Link to={`/hosts/${vm.host_id}`}>{vm.name}</Link> : vm.name}
                  </strong>
                </Group>
              ),
              SID: state === "discovered" && ((vm) => vm.sign?.sids?.join(", ") || "Not known"),
              "Sign of SAP": state !== "unsigned" && ((vm) => <Sign vm={vm} />),
              "Resource group": (vm) => <span title={`Subscription ${vm.subscription_id}`}>{vm.resource_group}</span>,
              Size: (vm) => joined([vm.size, vm.os_type]),
              Power: (vm) =>
                vm.is_listed ? (vm.power_state ?? "unknown") : <ToneBadge tone="stale">No longer listed</ToneBadge>,
            }}
          />
        )}
      </PagedList>
    </>
  );
}
