import { Paper, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Hint } from "./page";

export function EmptyState({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <Paper withBorder p="lg" ta="center">
      <Text fw={600}>{title}</Text>
      <Hint>{children}</Hint>
    </Paper>
  );
}
