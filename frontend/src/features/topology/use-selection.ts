import { useMemo } from "react";
import type { HostDetail } from "@/shared/api/types";
import { formatSelection, parseSelection, type Selection } from "@/shared/lib/selection";
import { useUrlState } from "@/shared/lib/use-url-state";
import { type Chain, chainOf } from "./chain";
import { buildGraph, type Graph } from "./graph";

export type Selected = Selection & { host: HostDetail; graph: Graph; chain: Chain };
export type Select = (selection: Selection | null) => void;

/** What `select` in the URL names among these hosts. Selecting it again lets go of it. */
export function useSelection(hosts: HostDetail[]): { selected: Selected | null; select: Select } {
  const url = useUrlState();
  const text = url.get("select");
  const selected = useMemo(() => {
    const selection = parseSelection(text);
    const host = hosts.find((each) => each.id === selection?.hostId);
    if (!selection || !host) return null;
    const graph = host.topology ? buildGraph(host.topology) : { sources: [], devices: [] };
    const chain = chainOf(graph, host.findings, selection);
    return chain && { ...selection, host, graph, chain };
  }, [hosts, text]);

  function select(selection: Selection | null) {
    const next = selection && formatSelection(selection);
    url.set({ select: next === text ? null : next }, { replace: true });
  }

  return { selected, select };
}
