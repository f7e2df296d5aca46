import { Progress, Stack } from "@mantine/core";
import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { sendFile } from "@/shared/api/send-file";
import type { Schemas } from "@/shared/api/types";
import { formatBytes } from "@/shared/lib/format";
import { Hint } from "@/shared/ui/page";

const pathOf = ({ name }: File) => `/api/v1/imports/archive?${new URLSearchParams({ name: name.slice(0, 200) })}`;

/** Sends the archive once, and holds the outputs that the server found in it. */
export function useArchive(file: File | undefined) {
  const [sent, setSent] = useState(0);
  const { data, error } = useQuery({
    queryKey: ["import-archive", file?.name, file?.size, file?.lastModified],
    queryFn: file ? ({ signal }) => sendFile<Schemas["ArchiveOut"]>(pathOf(file), file, setSent, signal) : skipToken,
    staleTime: "static",
    gcTime: 0,
    retry: false,
    refetchInterval: false,
    refetchOnReconnect: false,
    refetchOnWindowFocus: false,
  });
  return { file, files: data?.files, error, sent };
}

export function ArchiveProgress({ file, sent }: { file: File; sent: number }) {
  const isSent = sent >= file.size;
  return (
    <Stack gap={4}>
      <div style={{ overflowWrap: "anywhere" }}>
        {isSent ? `Reading ${file.name}…` : `Sending ${file.name}: ${formatBytes(sent)} of ${formatBytes(file.size)}`}
      </div>
      <Progress value={isSent ? 100 : (100 * sent) / file.size} animated={isSent} aria-label="Upload progress" />
      <Hint>Only the outputs about storage are taken from it. The server does not keep the archive.</Hint>
    </Stack>
  );
}
