import { Group, Modal, SegmentedControl, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/shared/api/client";
import { CodeBlock } from "@/shared/ui/code-block";
import { Facts } from "@/shared/ui/facts";
import { Loaded } from "@/shared/ui/loaded";
import { Time } from "@/shared/ui/time";
import classes from "./alerts.module.css";

export function MessageDialog({ id, close }: { id: number; close: () => void }) {
  const [form, setForm] = useState("HTML");
  const query = useQuery({
    queryKey: ["message", id],
    queryFn: () => unwrap(api.GET("/api/v1/alerts/messages/{message_id}", { params: { path: { message_id: id } } })),
    refetchInterval: false,
  });
  return (
    <Modal opened onClose={close} title={query.data?.subject ?? "Message"} size={820} xOffset={8}>
      <Loaded query={query}>
        {(message) => (
          <Stack gap="xs">
            <Group justify="space-between" align="end" gap="xs">
              <Facts
                items={{
                  To: message.deliveries.map((delivery) => delivery.name).join(", "),
                  Date: <Time at={message.created_at} />,
                  "Message-ID": message.message_id,
                }}
              />
              <SegmentedControl size="xs" aria-label="Format" data={["HTML", "Text"]} value={form} onChange={setForm} />
            </Group>
            {form === "HTML" ? (
              <iframe
                title="The mail"
                className={classes.mail}
                sandbox="allow-popups allow-popups-to-escape-sandbox"
                srcDoc={message.html}
              />
            ) : (
              <CodeBlock>{message.text}</CodeBlock>
            )}
          </Stack>
        )}
      </Loaded>
    </Modal>
  );
}
