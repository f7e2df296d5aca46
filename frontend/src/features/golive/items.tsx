import { Paper, Stack } from "@mantine/core";
import { plural } from "@/shared/lib/format";
import { Fold } from "@/shared/ui/fold";
import { Hint, Section } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";
import type { Checklist, Item } from "./api";
import classes from "./golive.module.css";
import { ItemEvidence } from "./item-evidence";
import { ItemFinding } from "./item-finding";
import { ItemGaps } from "./item-gaps";
import { Tick } from "./tick";
import { blocks, ITEM_STATES } from "./wording";

/** One list, so that an item keeps an open dialog when a refresh moves it. */
export function Items({ checklist }: { checklist: Checklist }) {
  const rank = (item: Item) => (blocks(item) ? 0 : item.state === "waived" ? 1 : 2);
  return (
    <Section title="Checklist" about="Blocking items come first, then waived items.">
      <Paper withBorder>
        {checklist.items
          .toSorted((a, b) => rank(a) - rank(b))
          .map((item) => (
            <ItemRow key={item.id} item={item} checklist={checklist} />
          ))}
      </Paper>
    </Section>
  );
}

export function ItemBadge({ state }: Pick<Item, "state">) {
  return <ToneBadge tone={ITEM_STATES[state].tone}>{ITEM_STATES[state].label}</ToneBadge>;
}

function ItemRow({ item, checklist }: { item: Item; checklist: Checklist }) {
  const notes = item.findings.filter((finding) => finding.severity === "info");
  const finding = (each: Item["findings"][number]) => (
    <ItemFinding key={each.id} finding={each} waivers={checklist.waivers} />
  );
  return (
    <article className={classes.item} aria-label={item.title} data-item={item.id} data-state={item.state}>
      <div>
        <ItemBadge state={item.state} />
      </div>
      <div>
        <h3>{item.title}</h3>
        {item.description && <Hint>{item.description}</Hint>}
      </div>
      <Stack gap={6}>
        {item.findings.filter((each) => !notes.includes(each)).map(finding)}
        {item.gaps.length > 0 && <ItemGaps item={item} checklist={checklist} />}
        {item.manual_id && <Tick systemId={checklist.system.id} manualId={item.manual_id} item={item} />}
        {[...new Set(item.notes)].map((note) => (
          <div key={note}>{note}</div>
        ))}
        {notes.length > 0 && <Fold summary={plural(notes.length, "info finding")}>{notes.map(finding)}</Fold>}
        {item.evidence.length > 0 && <ItemEvidence item={item} hosts={checklist.hosts} />}
      </Stack>
    </article>
  );
}
