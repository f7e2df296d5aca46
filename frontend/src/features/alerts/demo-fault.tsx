import { Button, Group, Paper } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import { useHasRoleEverywhere } from "@/shared/api/session";
import { useAction } from "@/shared/api/use-action";
import { ErrorNotice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";

export function DemoFault() {
  const mayTry = useHasRoleEverywhere("operator");
  const fault = useQuery({
    enabled: mayTry,
    queryKey: ["demo-fault"],
    queryFn: () => unwrap(api.GET("/api/v1/alerts/demo-fault")),
  }).data;
  const set = useAction((present: boolean) => unwrap(api.PUT("/api/v1/alerts/demo-fault", { body: { present } })));
  if (!mayTry || !fault) return null;
  return (
    <Paper withBorder p="sm">
      <Group justify="space-between" gap="xs">
        <div style={{ flex: "1 1 320px" }}>
          <strong>Try an alert</strong>
          <Hint>
            {fault.present
              ? `In the simulated Azure, ${fault.disk}, now has a write cache. Read the mail below, then fix the setting.`
              : `This turns on the write cache of ${fault.disk}, in the simulated Azure. The mail appears below in a few seconds.`}
          </Hint>
        </div>
        <Button loading={set.isPending} onClick={() => set.mutate(!fault.present)}>
          {fault.present ? "Fix the cache setting" : "Set a wrong cache setting"}
        </Button>
      </Group>
      <ErrorNotice error={set.error} />
    </Paper>
  );
}
