import { joined } from "@/shared/lib/format";
import type { Checklist } from "./api";
import { ITEM_STATES } from "./wording";

/** What a reader can see has changed between two checklists. Of a host's configuration, only its size and its disks' settings. */
export function differences(before: Checklist, now: Checklist): string[] {
  const [earlier, later] = [statements(before), statements(now)];
  return [...new Set([...earlier.keys(), ...later.keys()])].flatMap((key) => {
    const [was, is] = [earlier.get(key), later.get(key)];
    if (was && is) return was.value === is.value ? [] : `${is.name}: ${was.value} → ${is.value}`;
    const only = is ?? was;
    return `${is ? "New" : "Gone"}: ${joined([only?.name, only?.value], ": ")}`;
  });
}

function statements(checklist: Checklist) {
  const found = new Map<string, { name: string; value: string }>();
  const say = (key: string, name: string, value = "") => found.set(key, { name, value });
  say("environment", "Environment", checklist.system.environment);
  say("metadata", "The VM's metadata", checklist.metadata_allowed ? "allowed" : "not allowed");
  say("policy", "Policy", `version ${checklist.policy_version}`);
  say("release", "Diskscape", checklist.diskscape_version);
  for (const { id, name, topology } of checklist.hosts) {
    say(`host ${id}`, "Host", joined([name, topology?.vm?.size], ", "));
    for (const disk of topology?.disks ?? []) {
      if (disk.lun === null) continue;
      const settings = [
        disk.tier ?? disk.storage_type,
        disk.caching && `cache ${disk.caching}`,
        disk.write_accelerator && "Write Accelerator",
      ];
      say(`disk ${id} ${disk.lun}`, `${name} LUN ${disk.lun}`, joined(settings, ", "));
    }
  }
  for (const { id, title, state, findings, tick } of checklist.items) {
    say(`item ${id}`, title, ITEM_STATES[state].label.toLowerCase());
    if (tick) say(`tick ${id}`, `Tick of ${title}`, joined([tick.ticked_by, `“${tick.comment}”`, tick.link], " "));
    for (const each of findings) {
      const place = joined([each.host, each.mount], " ");
      say(`finding ${each.id}`, `${each.rule} on ${place}`, `${each.severity} (${each.observed})`);
    }
  }
  for (const run of checklist.benchmarks) say(`run ${run.id}`, `Benchmark of ${run.host} ${run.mount}`, run.workload);
  for (const waiver of checklist.waivers) {
    if (waiver.state === "granted") say(`waiver ${waiver.id}`, `Waiver ${waiver.ticket}`, waiver.subject);
  }
  return found;
}
