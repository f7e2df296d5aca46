import { Group, Loader } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { hasStatus } from "@/shared/api/client";
import { EmptyState } from "./empty-state";
import { Notice } from "./notice";
import { TextButton } from "./text-button";

export function Loading() {
  return (
    <Group role="status" justify="center" p="xl" gap="xs" c="dimmed">
      <Loader size="xs" /> Loading…
    </Group>
  );
}

/** Draws a query's data, or says why there is none. The shell warns of data that could not be refreshed. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}) {
  if (hasStatus(query.error, 404)) {
    return (
      <EmptyState title={query.error?.message ?? ""}>
        <Link to="/">Go to the landscape</Link>
      </EmptyState>
    );
  }
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  return (
    <Notice tone="critical" title="This could not be loaded." role="alert">
      {query.error.message} <TextButton onClick={() => query.refetch()}>Try again</TextButton>
    </Notice>
  );
}
