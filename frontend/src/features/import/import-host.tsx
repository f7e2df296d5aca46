import { Button, Paper, SimpleGrid, Stack, Textarea, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { type ReactNode, useMemo, useState } from "react";
import { Link, useNavigate } from "react-router";
import { useLandscape } from "@/shared/api/overview";
import { useLandscapesAs } from "@/shared/api/session";
import type { Schemas } from "@/shared/api/types";
import { useAction } from "@/shared/api/use-action";
import { plural } from "@/shared/lib/format";
import { CodeBlock } from "@/shared/ui/code-block";
import { CopyButton } from "@/shared/ui/copy-button";
import { Loading } from "@/shared/ui/loaded";
import { ErrorNotice, Notice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import { Time } from "@/shared/ui/time";
import { TimeZoneField } from "@/shared/ui/time-zone-field";
import { importHost, type Preview, usePreview } from "./api";
import { ArchiveProgress, useArchive } from "./archive";
import { FileDrop } from "./file-drop";
import { Recognised } from "./recognised";
import { isArchive, sizeRefusal, type Upload } from "./upload";

type Props = { commands: Schemas["CommandsOut"]; verdict: (check: Schemas["CheckView"]) => ReactNode };

const MONOSPACE = { input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 12 } };

export function ImportHost({ commands, verdict }: Props) {
  const navigate = useNavigate();
  const own = useLandscapesAs("operator");
  const inUse = useLandscape().data?.landscapes;
  const landscapes = own ?? inUse ?? [];
  const [upload, setUpload] = useState({
    text: "",
    files: [] as File[],
    hostname: "",
    landscape: "",
    zone: "UTC",
    revision: 0,
  });
  const [settled] = useDebouncedValue(upload, 400);
  const tooLarge = useMemo(() => sizeRefusal(settled, commands), [settled, commands]);
  const archive = useArchive(settled.files.find((file) => isArchive(file) && file.size <= commands.max_archive_bytes));
  const fromArchive = archive.files;
  const isGiven = !!settled.text.trim() || settled.files.length > 0;
  const isSent = !tooLarge && isGiven && (!archive.file || !!fromArchive);
  // A new host joins the only landscape there is, whatever its name.
  const onlyLandscape = (landscapes.length === 1 && landscapes[0]) || "";
  const landscapeOf = ({ landscape }: Upload) => landscape.trim() || onlyLandscape;
  const query = usePreview(
    isSent ? { ...settled, fromArchive, landscape: landscapeOf(settled) } : null,
    settled.revision,
  );
  const preview = isSent && !query.error ? query.data : undefined;
  const isCurrent = settled === upload && !query.isPlaceholderData;
  const store = useAction(() => importHost({ ...upload, fromArchive, landscape: landscapeOf(upload) }));

  function change(part: Partial<Upload>) {
    setUpload((now) => ({ ...now, ...part, revision: now.revision + 1 }));
    store.reset();
  }

  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} spacing="sm">
      <Stack gap="sm">
        <Paper withBorder p="md">
          <Section
            title="1. Run this on the VM"
            about="It only reads, and installs nothing."
            actions={<CopyButton text={commands.block} label="Copy the commands" />}
          >
            <CodeBlock wrap={false}>{commands.block}</CodeBlock>
          </Section>
        </Paper>
        <Paper withBorder p="md">
          <Section title="2. Paste what it printed, or add files" about="Prompts and other commands may stay in.">
            <Textarea
              aria-label="Terminal output"
              rows={7}
              wrap="off"
              resize="vertical"
              spellCheck={false}
              styles={MONOSPACE}
              value={upload.text}
              onChange={(event) => change({ text: event.currentTarget.value })}
            />
            <FileDrop files={upload.files} onChange={(files) => change({ files })} />
          </Section>
        </Paper>
      </Stack>
      <Paper withBorder p="md">
        <Section title="3. Check and import" about="Nothing is stored until you import.">
          {tooLarge && (
            <Notice tone="critical" role="alert">
              {tooLarge}
            </Notice>
          )}
          {!tooLarge && archive.file && !fromArchive && !archive.error && (
            <ArchiveProgress file={archive.file} sent={archive.sent} />
          )}
          <ErrorNotice error={archive.error} />
          {isSent && <ErrorNotice error={query.error} />}
          {isSent && !preview && !query.error && <Loading />}
          {!isGiven && <Hint>The recognised outputs and the result appear here as you paste.</Hint>}
          {preview && (
            <Stack gap="xs" opacity={isCurrent ? 1 : 0.5} aria-busy={!isCurrent}>
              <Recognised outputs={preview.files} />
              {verdict(preview.check)}
              <Target preview={preview} />
            </Stack>
          )}
          {isSent && (
            <>
              <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs">
                <TextInput
                  label="Host name"
                  placeholder={preview?.hostname ?? undefined}
                  description="Replaces the name in the capture"
                  maxLength={253}
                  value={upload.hostname}
                  onChange={(event) => change({ hostname: event.currentTarget.value })}
                />
                <TextInput
                  label="Landscape"
                  placeholder={
                    preview?.existing_host?.landscape ??
                    (onlyLandscape || (own && !own.includes("default") ? own[0] : "default"))
                  }
                  description="Separates systems that have the same SID"
                  list="landscapes"
                  maxLength={100}
                  value={upload.landscape}
                  onChange={(event) => change({ landscape: event.currentTarget.value })}
                />
                {!!preview?.recordings?.length && (
                  <TimeZoneField
                    label="Time zone of the host"
                    description={`For the times in its ${plural(preview.recordings.length, "recording")} of load`}
                    value={upload.zone}
                    onChange={(zone) => change({ zone })}
                  />
                )}
              </SimpleGrid>
              <datalist id="landscapes">
                {landscapes.map((each) => (
                  <option key={each} value={each} />
                ))}
              </datalist>
              <ErrorNotice error={store.error} />
              <Button
                mr="auto"
                disabled={!preview || !isCurrent || !!preview.refusal}
                loading={store.isPending}
                onClick={() => store.mutate(undefined, { onSuccess: ({ host_id }) => navigate(`/hosts/${host_id}`) })}
              >
                {preview?.is_outdated
                  ? "Import anyway"
                  : preview?.existing_host
                    ? "Update the host"
                    : "Import the host"}
              </Button>
            </>
          )}
        </Section>
      </Paper>
    </SimpleGrid>
  );
}

function Target({ preview }: { preview: Preview }) {
  const { refusal, warnings, existing_host: known, hostname } = preview;
  if (refusal) {
    return (
      <Notice tone="critical" role="alert" title="It cannot be imported as it is.">
        {refusal.replace(/^hostname: the/, "The")}
      </Notice>
    );
  }
  return (
    <>
      <div>
        The capture is dated <Time at={preview.collected_at} />.{" "}
        {known ? (
          <>
            {preview.is_outdated ? "It is from" : "It updates"} the known host{" "}
            <Link to={`/hosts/${known.id}`} target="_blank">
              {known.name}
            </Link>
            .
          </>
        ) : (
          <>
            It adds the new host <strong>{hostname}</strong>.
          </>
        )}
      </div>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
    </>
  );
}
