import { Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { Host } from "@/shared/api/types";
import { Notice } from "@/shared/ui/notice";
import { Time } from "@/shared/ui/time";
import { type EstateVm, listVms } from "./api";
import { Decisions } from "./decisions";

export function Sign({ vm: { sign, sign_lost_at: lostAt } }: { vm: EstateVm }) {
  if (!sign) return "None";
  return (
    <span style={{ overflowWrap: "anywhere" }}>
      {sign.sentence}
      {lostAt && (
        <>
          {" "}
          This sign has been gone since <Time at={lostAt} />.
        </>
      )}
    </span>
  );
}

/** On the page of a host that a sweep has found: why it is taken for an SAP host. */
export function SignNotice({ host }: { host: Host }) {
  const isFound = host.origin === "azure" && !host.retired_at;
  const vm = useQuery({
    queryKey: ["coverage", "vms", host.id],
    queryFn: () => listVms({ host_id: host.id, limit: 1 }),
    enabled: isFound,
  }).data?.items[0];
  if (!isFound || !vm) return null;
  return (
    <Notice tone="info" title="Found in Azure.">
      <Sign vm={vm} /> {!vm.is_listed && "Azure no longer lists this VM. If it was deleted, retire the host."}
      <Stack mt={4}>
        <Decisions state={vm.state} vms={[vm]} />
      </Stack>
    </Notice>
  );
}
