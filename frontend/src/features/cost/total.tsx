import { Paper, Text } from "@mantine/core";
import { Link } from "react-router";
import { EmptyState } from "@/shared/ui/empty-state";
import { formatMoney, Money } from "@/shared/ui/money";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import type { PriceList, Sum } from "./api";

type Props = { title: string; sum: Sum; prices: PriceList; notes?: string[] };

export function Total({ title, sum, prices, notes = [] }: Props) {
  const isDoubtful = prices.source === "made-up" || prices.warning;
  return (
    <>
      {isDoubtful && <Notice tone="warning">{prices.origin}</Notice>}
      <Paper component="section" aria-label={title} withBorder p="sm">
        <Hint>{title}</Hint>
        <Text fw={600} fz="xl">
          <Money amount={sum.monthly} currency={prices.currency} />
        </Text>
        {sum.monthly === null && (
          <Text size="sm" style={{ overflowWrap: "anywhere" }}>
            {sum.why} {pricedPart(sum, prices.currency)}
          </Text>
        )}
        <Hint>{[...(isDoubtful ? [] : [prices.origin]), ...notes].join(" ")}</Hint>
      </Paper>
    </>
  );
}

export const pricedPart = (sum: Sum, currency: string) =>
  sum.priced_part > 0 && `The part that has a price comes to ${formatMoney(sum.priced_part, currency)}.`;

export function NoPrices() {
  return (
    <EmptyState title="Diskscape has no prices yet">
      It reads them from Azure, or from a file that an administrator uploads.{" "}
      <Link to="/cost?tab=prices">See how to get prices</Link>
    </EmptyState>
  );
}
