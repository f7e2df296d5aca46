import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";

/** What is of interest only on a closer look. */
export function Fold({ summary, open, children }: { summary: ReactNode; open?: boolean; children: ReactNode }) {
  return (
    <details open={open}>
      <Text component="summary" fz={13} c="dimmed">
        {summary}
      </Text>
      <Stack gap="xs" mt={6}>
        {children}
      </Stack>
    </details>
  );
}
