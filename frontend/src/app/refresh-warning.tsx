import { notifyManager, useQueryClient } from "@tanstack/react-query";
import { useCallback, useSyncExternalStore } from "react";
import { hasStatus } from "@/shared/api/client";
import { formatTime } from "@/shared/lib/format";
import { Notice } from "@/shared/ui/notice";
import { TextButton } from "@/shared/ui/text-button";
import classes from "./shell.module.css";

/** Watches every query on the page, so that no page can forget to say that its data is old. */
export function RefreshWarning() {
  const client = useQueryClient();
  const cache = client.getQueryCache();
  const subscribe = useCallback((changed: () => void) => cache.subscribe(notifyManager.batchCalls(changed)), [cache]);
  const readAt = useSyncExternalStore(subscribe, () =>
    Math.min(
      ...cache
        .findAll({ type: "active" })
        .filter(({ state }) => state.error && state.data !== undefined && !hasStatus(state.error, 404))
        .map(({ state }) => state.dataUpdatedAt),
    ),
  );

  if (!Number.isFinite(readAt)) return null;
  return (
    <div className={classes.warning}>
      <Notice tone="warning" role="alert" title="This page is out of date.">
        It was loaded at {formatTime(readAt)} and could not be refreshed. Check your connection and that Diskscape is
        running. <TextButton onClick={() => client.invalidateQueries()}>Try again</TextButton>
      </Notice>
    </div>
  );
}
