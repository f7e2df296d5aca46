import { api, unwrap } from "@/shared/api/client";
import { useHasRole } from "@/shared/api/session";
import { usePaged } from "@/shared/api/use-paged";
import { DataTable } from "@/shared/ui/data-table";
import { ConfirmButton, DialogButton } from "@/shared/ui/dialog";
import { EmptyState } from "@/shared/ui/empty-state";
import { Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { ToneBadge } from "@/shared/ui/status-badge";
import { Time } from "@/shared/ui/time";
import { WindowForm } from "./window-form";

const STATES = {
  active: <ToneBadge tone="warning">Holding alerts</ToneBadge>,
  planned: <ToneBadge tone="info">Planned</ToneBadge>,
  over: "Ended",
};

const end = (window_id: number) =>
  unwrap(api.DELETE("/api/v1/alerts/windows/{window_id}", { params: { path: { window_id } } }));

export function Windows() {
  const list = usePaged(["windows"], (query) => unwrap(api.GET("/api/v1/alerts/windows", { params: { query } })));
  const isOperator = useHasRole("operator");
  return (
    <Section
      title="Maintenance windows"
      about="A window holds alerts back. When it ends, those for open findings are sent. Findings and status do not change."
      actions={
        isOperator && (
          <DialogButton
            label="New window"
            title="New maintenance window"
            variant="filled"
            size="sm"
            form={(close) => <WindowForm close={close} />}
          />
        )
      }
    >
      <PagedList
        list={list}
        empty={
          <EmptyState title="No maintenance window yet">Add one before you change disks or stop a host.</EmptyState>
        }
      >
        {(windows) => (
          <DataTable
            label="Maintenance windows"
            rows={windows}
            minWidth={900}
            columns={{
              Covers: (each) => <strong>{each.covers}</strong>,
              State: (each) => STATES[each.state],
              From: (each) => <Time at={each.starts_at} />,
              Until: (each) => <Time at={each.ends_at} />,
              Reason: (each) => each.reason,
              By: (each) => each.made_by,
              Action:
                isOperator &&
                (({ id, state, covers }) =>
                  state !== "over" && (
                    <ConfirmButton label={state === "active" ? "End now" : "Remove"} title={covers} run={() => end(id)}>
                      {state === "active"
                        ? "Held alerts are sent now if their findings are still open."
                        : "It will not hold any alerts."}
                    </ConfirmButton>
                  )),
            }}
          />
        )}
      </PagedList>
    </Section>
  );
}
