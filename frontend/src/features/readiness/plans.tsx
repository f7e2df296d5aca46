import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import { Loaded } from "@/shared/ui/loaded";
import { Notice } from "@/shared/ui/notice";
import { Page } from "@/shared/ui/page";
import { UrlTabs } from "@/shared/ui/url-tabs";
import { ToNvme, ToPremiumV2 } from "./migrations";
import { STATES } from "./state";

export function Plans({ of, id }: { of: "systems" | "hosts"; id: number }) {
  const query = useQuery({
    queryKey: ["readiness", of, id],
    queryFn: () =>
      of === "systems"
        ? unwrap(api.GET("/api/v1/systems/{system_id}/readiness", { params: { path: { system_id: id } } }))
        : unwrap(api.GET("/api/v1/hosts/{host_id}/readiness", { params: { path: { host_id: id } } })),
  });
  return (
    <Loaded query={query}>
      {({ name, hosts, unread, premium_v2, nvme }) => (
        <Page title={`Readiness of ${name}`} actions={<Link to={`/${of}/${id}`}>Disks and findings of {name}</Link>}>
          {unread.length > 0 && (
            <Notice tone="unknown" title={`Diskscape has no data for ${unread.join(", ")}.`}>
              Wait for the host's report, or import a new capture.
            </Notice>
          )}
          <UrlTabs
            tabs={{
              "premium-v2": {
                label: `To Premium SSD v2: ${STATES[premium_v2]}`,
                content: hosts.map((host) => <ToPremiumV2 key={host.host_id} host={host} />),
              },
              nvme: {
                label: `To an NVMe size: ${STATES[nvme]}`,
                content: hosts.map((host) => <ToNvme key={host.host_id} host={host} />),
              },
            }}
          />
        </Page>
      )}
    </Loaded>
  );
}
