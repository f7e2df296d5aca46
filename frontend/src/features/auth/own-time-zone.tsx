import { Button, Group, Paper, Stack } from "@mantine/core";
import { useState } from "react";
import { api, unwrap } from "@/shared/api/client";
import { useAction } from "@/shared/api/use-action";
import { BROWSER_ZONE } from "@/shared/lib/days";
import { ErrorNotice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import { TimeZoneField } from "@/shared/ui/time-zone-field";

export function OwnTimeZone({ saved }: { saved?: string | null }) {
  const [zone, setZone] = useState(saved ?? BROWSER_ZONE);
  const save = useAction((time_zone: string) => unwrap(api.PUT("/api/v1/me/time-zone", { body: { time_zone } })));
  return (
    <Section title="Mail about waivers and sign-offs">
      <Paper withBorder p="md" maw={420}>
        <Stack gap="sm">
          <TimeZoneField value={zone} onChange={setZone} />
          <ErrorNotice error={save.error} />
          <Group gap="sm">
            <Button disabled={zone === saved} loading={save.isPending} onClick={() => save.mutate(zone)}>
              Save time zone
            </Button>
            <Hint>{saved ? `The saved zone is ${saved}.` : "No zone is saved yet."}</Hint>
          </Group>
        </Stack>
      </Paper>
    </Section>
  );
}
