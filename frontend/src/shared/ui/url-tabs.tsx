import { Stack, Tabs } from "@mantine/core";
import type { ReactNode } from "react";
import { useSearchParams } from "react-router";

type Tab = { label: string; count?: number; content: ReactNode };

/** Tabs whose choice is `tab` in the URL. Changing it drops the filters of the tab before. */
export function UrlTabs({ tabs }: { tabs: Record<string, Tab | false> }) {
  const [params, setParams] = useSearchParams();
  const shown = Object.entries(tabs).flatMap(([name, tab]) => (tab ? [{ name, ...tab }] : []));
  const current = shown.find((tab) => tab.name === params.get("tab")) ?? shown[0];
  return (
    <Tabs value={current?.name} onChange={(tab) => setParams(tab && tab !== shown[0]?.name ? { tab } : {})}>
      <Tabs.List>
        {shown.map(({ name, label, count }) => (
          <Tabs.Tab key={name} value={name}>
            {label}
            {!!count && <strong> ({count})</strong>}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {shown.map((tab) => (
        <Tabs.Panel key={tab.name} value={tab.name} pt="sm">
          {tab === current && <Stack gap="sm">{tab.content}</Stack>}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
