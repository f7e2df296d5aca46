import { Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { PageLandscape } from "@/shared/api/session";

export const usePageTitle = (title: string) => useDocumentTitle(`${title} · Diskscape`);

type PageProps = {
  title: string;
  /** The one that the page is about, which decides what the user may do on it. */
  landscape?: string;
  beside?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
};

export function Page({ title, landscape, beside, actions, children }: PageProps) {
  usePageTitle(title);
  return (
    <PageLandscape value={landscape ?? null}>
      <Stack gap="sm">
        <Group justify="space-between" gap="xs" mih={36}>
          <Group gap="sm" style={{ rowGap: 4 }}>
            <Title order={1}>{title}</Title>
            {beside}
          </Group>
          {actions}
        </Group>
        {children}
      </Stack>
    </PageLandscape>
  );
}

type SectionProps = { title: string; about?: ReactNode; actions?: ReactNode; children: ReactNode };

export function Section({ title, about, actions, children }: SectionProps) {
  return (
    <Stack component="section" aria-label={title} gap="xs">
      <Group justify="space-between" align="end" gap="xs">
        <div>
          <Title order={2}>{title}</Title>
          {about && <Hint>{about}</Hint>}
        </div>
        {actions}
      </Group>
      {children}
    </Stack>
  );
}

export function Hint({ children }: { children: ReactNode }) {
  return (
    <Text component="div" fz={13} c="dimmed" style={{ overflowWrap: "anywhere" }}>
      {children}
    </Text>
  );
}
