import type { Schemas } from "@/shared/api/types";
import { plural } from "@/shared/lib/format";
import { DataTable } from "@/shared/ui/data-table";
import { Fold } from "@/shared/ui/fold";
import { Loaded } from "@/shared/ui/loaded";
import { formatMoney, Money } from "@/shared/ui/money";
import { Hint, Section } from "@/shared/ui/page";
import { useSystemCost } from "./api";
import { NoPrices, Total } from "./total";

export function SystemCost({ systemId }: { systemId: number }) {
  return (
    <Loaded query={useSystemCost(systemId)}>
      {({ prices, cost, hosts, notes }) =>
        prices && cost ? (
          <>
            <Total title="Monthly cost of this system's storage" sum={cost} prices={prices} notes={notes} />
            {hosts.map((host) => (
              <HostCost key={host.id} host={host} currency={prices.currency} />
            ))}
          </>
        ) : (
          <NoPrices />
        )
      }
    </Loaded>
  );
}

const numbered = <Row,>(rows: Row[]) => rows.map((row, id) => ({ ...row, id }));

function HostCost({ host, currency }: { host: Schemas["HostCostOut"]; currency: string }) {
  const amount =
    host.monthly === null ? "The monthly cost is not known" : `${formatMoney(host.monthly, currency)} a month`;
  return (
    <Section title={host.name} about={`${amount}.`}>
      {host.fixes.map((fix, index) => (
        <div key={index}>
          {fix.summary}. <strong>After the fix:</strong> {fix.cost.text}
        </div>
      ))}
      {host.volumes.length > 0 && (
        <DataTable
          label={`Volumes of ${host.name}`}
          rows={numbered(host.volumes)}
          columns={{
            Volume: (row) => row.volume,
            "Shares its storage with":
              host.volumes.some((row) => row.shared_with.length > 0) && ((row) => row.shared_with.join(", ")),
            "Monthly cost": (row) => <Money amount={row.monthly} currency={currency} />,
          }}
        />
      )}
      <Fold
        summary={plural(host.stores.length, "disk or share", "disks and shares")}
        open={host.monthly === null || !host.volumes.length}
      >
        <DataTable
          label={`Disks and shares of ${host.name}`}
          rows={numbered(host.stores)}
          columns={{
            "Disk or share": (row) => row.store,
            Storage: (row) => row.description,
            Holds: (row) => row.volumes.join(", "),
            "Monthly cost": (row) => (
              <>
                <Money amount={row.monthly} currency={currency} />
                {row.unknown && <Hint>Because {row.unknown}.</Hint>}
              </>
            ),
          }}
        />
      </Fold>
    </Section>
  );
}
