import { Paper, SimpleGrid, Text } from "@mantine/core";
import { formatMoney } from "@/shared/ui/money";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import type { VolumePlan } from "./api";

const whole = (value: number) => value.toLocaleString("en", { maximumFractionDigits: 0 });

export function Outcome({ plan }: { plan: VolumePlan }) {
  const { planned, present } = plan;
  // A figure that is only an upper bound cannot be compared.
  const [before, after] = [present, planned].map((each) => !each?.unknown && each?.iops);
  const gain = before && after ? Math.round((after / before - 1) * 100) : null;
  const beside =
    gain === null ? "" : gain === 0 ? ", no change" : `, ${whole(Math.abs(gain))}% ${gain > 0 ? "more" : "less"}`;
  return (
    <>
      <SimpleGrid cols={{ base: 1, sm: present ? 2 : 1 }} spacing="sm">
        {present && <Sustained title="Now" plan={plan} of={present} />}
        <Sustained title="Planned" plan={plan} of={planned} beside={beside} />
      </SimpleGrid>
      {plan.cost && <Cost cost={plan.cost} />}
      {plan.obstacles.map((text) => (
        <Notice key={text} tone="critical" title="This cannot be built.">
          {text}
        </Notice>
      ))}
      {plan.remarks.map((text) => (
        <Notice key={text} tone="warning">
          {text}
        </Notice>
      ))}
    </>
  );
}

function Cost({ cost: { planned, present, currency, unknown, origin } }: { cost: NonNullable<VolumePlan["cost"]> }) {
  const money = (amount: number) => formatMoney(Math.abs(amount), currency);
  const compared = (change: number) =>
    change ? `${money(change)} ${change > 0 ? "more" : "less"} than` : "the same as";
  return (
    <Paper component="section" aria-label="Cost" withBorder p="sm">
      <Text size="sm">
        {planned === null ? "The cost is not known. " : `The planned disks cost ${money(planned)} a month. `}
        {planned !== null &&
          present !== null &&
          `That is ${compared(planned - present)} the storage of the present volume, which costs ${money(present)}. `}
        {unknown}
      </Text>
      <Hint>{origin} The price of the VM is not included.</Hint>
    </Paper>
  );
}

type Props = { title: string; plan: VolumePlan; of: VolumePlan["planned"]; beside?: string };

function Sustained({ title, plan, of, beside }: Props) {
  const hits = of.ceiling?.throughput.cache_hits;
  return (
    <Paper component="section" aria-label={title} withBorder p="sm">
      <Hint>
        {title}: {of.layout}
      </Hint>
      <Text fw={600} fz="xl">
        {of.iops && of.bytes_per_s
          ? `${of.unknown ? "At most " : ""}${whole(of.iops)} IOPS and ${whole(of.bytes_per_s / 1e6)} MB/s${beside ?? ""}`
          : "Not known"}
      </Text>
      <Text size="sm">
        {of.bound_by && `At ${plan.design.block_kib} KiB it is set by ${of.bound_by}. `}
        {of.operations_per_request > 1 && `Each request is split into ${of.operations_per_request} I/Os. `}
        {!!hits && "Reads that the host cache answers count only against the cached limit. "}
        {of.unknown && `It may be lower: ${of.unknown}.`}
      </Text>
    </Paper>
  );
}
