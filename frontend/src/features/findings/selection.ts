import { useState } from "react";
import { joined, plural } from "@/shared/lib/format";
import type { Chosen } from "./api";
import type { Filters } from "./view";

/** All that match, or one group. The server works out its findings, so it covers every page. */
export type Lot = { key: string; filters: Filters; count?: number };
export type Selection = ReturnType<typeof useSelection>;

export const ALL = "*";

/** `lot` is the one in which a ticked or unticked row was listed. */
type State = { lots: Lot[]; rows: { id: number; lot: string; ticked: boolean }[] };
const NOTHING: State = { lots: [], rows: [] };

/** It is dropped when `scope` changes, so that nothing stays selected that the filters no longer show. */
export function useSelection(scope: string) {
  const [kept, keep] = useState({ scope, ...NOTHING });
  if (kept.scope !== scope) keep({ scope, ...NOTHING });
  const { lots, rows } = kept;
  const set = (next: State) => keep({ scope, ...next });
  const has = (key: string) => lots.some((lot) => lot.key === key || lot.key === ALL);
  const ids = rows.filter((row) => row.ticked).map((row) => row.id);
  const without = rows.filter((row) => !row.ticked).map((row) => row.id);
  const all = lots.find((lot) => lot.key === ALL);
  const whole = all ? (all.count ? `all ${all.count} that match` : "all that match") : plural(lots.length, "group");

  return {
    isEmpty: lots.length + ids.length === 0,
    chosen: { ids, without, matching: lots.map((lot) => lot.filters) } as Chosen,
    label: joined(
      [
        joined([lots.length > 0 && whole, ids.length > 0 && plural(ids.length, "finding")], " and "),
        without.length > 0 && `except ${without.length}`,
      ],
      ", ",
    ),
    hasLot: has,
    isMixed: (key: string) => rows.some((row) => key === ALL || row.lot === key) || (key === ALL && !all && !!lots[0]),
    hasRow: (id: number, lot: string) => rows.find((row) => row.id === id)?.ticked ?? has(lot),
    toggleLot(lot: Lot) {
      if (lot.key === ALL) return set(all ? NOTHING : { lots: [lot], rows: [] });
      const others = lots.filter((each) => each.key !== lot.key);
      set({ lots: has(lot.key) ? others : [...others, lot], rows: rows.filter((row) => row.lot !== lot.key) });
    },
    toggleRow(id: number, lot: string) {
      const others = rows.filter((row) => row.id !== id);
      set({ lots, rows: others.length < rows.length ? others : [...rows, { id, lot, ticked: !has(lot) }] });
    },
    clear: () => set(NOTHING),
  };
}
