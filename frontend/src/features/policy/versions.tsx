import { Button, Group, Stack } from "@mantine/core";
import { CodeBlock } from "@/shared/ui/code-block";
import { DataTable } from "@/shared/ui/data-table";
import { DialogButton } from "@/shared/ui/dialog";
import { DownloadButton } from "@/shared/ui/download-button";
import { EmptyState } from "@/shared/ui/empty-state";
import { Notice } from "@/shared/ui/notice";
import { PagedList } from "@/shared/ui/paged-list";
import { ToneBadge } from "@/shared/ui/status-badge";
import { Time } from "@/shared/ui/time";
import { useVersions } from "./api";

type Props = { inForce: number; hasDraft: boolean; load: ((text: string) => void) | null };

export function Versions({ inForce, ...viewing }: Props) {
  const empty = <EmptyState title="No version has been saved">Every rule runs with its own defaults.</EmptyState>;
  return (
    <PagedList list={useVersions()} empty={empty}>
      {(versions) => (
        <DataTable
          label="Versions"
          rows={versions.map((each) => ({ ...each, id: each.version ?? 0 }))}
          columns={{
            Version: ({ id }) => (
              <>
                {id} {id === inForce && <ToneBadge tone="info">Active</ToneBadge>}
              </>
            ),
            Saved: (version) => <Time at={version.made_at ?? null} />,
            By: (version) => version.made_by,
            Comment: (version) => version.comment,
            File: ({ id, text = "" }) => (
              <DialogButton
                label="View"
                title={`Version ${id}`}
                size="compact-xs"
                form={(close) => <VersionFile version={id} text={text} close={close} {...viewing} />}
              />
            ),
          }}
        />
      )}
    </PagedList>
  );
}

type FileProps = Omit<Props, "inForce"> & { version: number; text: string; close: () => void };

function VersionFile({ version, text, hasDraft, load, close }: FileProps) {
  return (
    <Stack gap="sm">
      <CodeBlock wrap={false}>{text}</CodeBlock>
      {hasDraft && <Notice tone="warning">Loading it replaces the draft that you have not saved.</Notice>}
      <Group justify="space-between">
        <DownloadButton text={text} fileName={`diskscape-policy-${version}.toml`} label="Download" />
        {load && (
          <Button
            onClick={() => {
              close();
              load(text);
            }}
          >
            Load as draft
          </Button>
        )}
      </Group>
    </Stack>
  );
}
