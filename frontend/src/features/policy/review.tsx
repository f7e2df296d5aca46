import { Button, Group, Progress, Stack, TextInput } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { type FormEvent, useState } from "react";
import { hasStatus } from "@/shared/api/client";
import { useAction } from "@/shared/api/use-action";
import { plural } from "@/shared/lib/format";
import { DataTable } from "@/shared/ui/data-table";
import { ErrorNotice, Notice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import { POLICY_KEY, type Policy, type Preview, savePolicy, usePreview } from "./api";
import { changesBetween } from "./document";
import type { Draft } from "./draft";
import { changeCounts, FindingChanges, StatusChanges } from "./finding-changes";
import { changeSubject, valueText } from "./wording";
import { WriteCacheWarning } from "./write-cache-warning";

type Props = {
  draft: Draft;
  policy: Policy;
  comment: string;
  setComment: (comment: string) => void;
  close: () => void;
  onSaved: () => void;
};

/** The only way to save. It saves the very text that was previewed. */
export function Review({ draft, policy, comment, setComment, close, onSaved }: Props) {
  const client = useQueryClient();
  const [progress, setProgress] = useState<Preview | null>(null);
  const { data, error, isFetching } = usePreview(draft.content, setProgress);
  const preview = isFetching || error ? undefined : data;
  const save = useAction(async (text: string) => {
    try {
      client.setQueryData(POLICY_KEY, await savePolicy({ text, comment, based_on: draft.base.version }));
      onSaved();
    } catch (refusal) {
      if (hasStatus(refusal, 409)) await client.invalidateQueries({ queryKey: POLICY_KEY });
      throw refusal;
    }
  });
  const isBehind = draft.base.version !== policy.version;

  function onSubmit(event: FormEvent) {
    event.preventDefault();
    if (preview) save.mutate(preview.text);
  }

  return (
    <form onSubmit={onSubmit}>
      <Stack gap="md">
        {isFetching && <Judging progress={progress} />}
        {preview && <Outcome preview={preview} policy={policy} dropsComments={draft.dropsComments} />}
        {!error && (
          <TextInput
            label="Comment"
            description="Give the reason for the change. It is kept with the version."
            maxLength={200}
            value={comment}
            onChange={(event) => setComment(event.currentTarget.value)}
          />
        )}
        {isBehind && !save.isPending ? (
          <Notice
            tone="warning"
            role="alert"
            title={`Not saved: ${policy.made_by} has saved version ${policy.version} meanwhile.`}
          >
            Your draft is kept. Go back to apply it to the new version.
          </Notice>
        ) : (
          <ErrorNotice error={error ?? save.error} />
        )}
        <Group justify="end" gap="xs">
          <Button variant="default" onClick={close}>
            Back to the draft
          </Button>
          <Button type="submit" disabled={!preview || isBehind} loading={save.isPending}>
            Save as version {draft.base.version + 1}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

function Judging({ progress }: { progress: Preview | null }) {
  return (
    <Stack gap={4} role="status">
      <Hint>Trying the draft on each host… {progress && `${progress.hosts_done} of ${progress.hosts_total}`}</Hint>
      <Progress aria-label="Hosts tried" value={progress ? (100 * progress.hosts_done) / progress.hosts_total : 3} />
    </Stack>
  );
}

function Outcome({ preview, policy, dropsComments }: { preview: Preview; policy: Policy; dropsComments: boolean }) {
  const settings = changesBetween(policy.document, preview.document).map((change, id) => ({ id, ...change }));
  const shown = (value: unknown) => (value === undefined ? <Hint>not set</Hint> : valueText(value));
  const failed = preview.failed_hosts;
  const statuses = preview.status_changes.length;
  return (
    <>
      <div>
        <strong>
          {changeCounts(preview.changes)}
          {statuses > 0 && ` The status of ${plural(statuses, "host")} would change.`}
        </strong>
        <Hint>Tried on the latest evidence of {plural(preview.hosts_total - failed.length, "host")}.</Hint>
      </div>
      <WriteCacheWarning document={preview.document} />
      {dropsComments && (
        <Notice tone="warning">The file's comments will be lost, because it was edited in a form.</Notice>
      )}
      <Section title={`${plural(settings.length, "change")} to the policy`}>
        {settings.length === 0 ? (
          <Hint>Only the file's comments or its layout differ.</Hint>
        ) : (
          <DataTable
            label="Changes to the policy"
            minWidth={600}
            rows={settings}
            columns={{ Setting: changeSubject, Now: ({ before }) => shown(before), Draft: ({ after }) => shown(after) }}
          />
        )}
      </Section>
      <StatusChanges changes={preview.status_changes} />
      <FindingChanges changes={preview.changes} />
      {failed.length > 0 && (
        <Notice
          tone="unknown"
          title={`There is no result for ${plural(failed.length, "host")}, because the check fails:`}
        >
          {failed.join(", ")}
        </Notice>
      )}
    </>
  );
}
