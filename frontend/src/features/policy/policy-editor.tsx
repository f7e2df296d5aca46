import { Button, Group, Stack, Tabs } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { useHasRoleEverywhere } from "@/shared/api/session";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Loading } from "@/shared/ui/loaded";
import { Notice } from "@/shared/ui/notice";
import { Hint, Page } from "@/shared/ui/page";
import { Time } from "@/shared/ui/time";
import { type Policy, useReading } from "./api";
import { Differences } from "./differences";
import { withValue } from "./document";
import { editedAsText, editedByForm, hasComments } from "./draft";
import { DraftBar } from "./draft-bar";
import { FileEditor } from "./file-editor";
import { FORMS, Forms } from "./forms";
import { ImportFileButton } from "./import-file";
import { useDraft } from "./use-draft";
import { Versions } from "./versions";
import { WriteCacheWarning } from "./write-cache-warning";

const TABS = { differences: "Differences from the defaults", ...FORMS, file: "File", versions: "Versions" };

export function PolicyEditor({ policy }: { policy: Policy }) {
  const url = useUrlState();
  const readOnly = !useHasRoleEverywhere("admin");
  const [draft, setDraft] = useDraft();
  const [hasSaved, setHasSaved] = useState(false);
  // A link that names a rule or a scope means the rules.
  const tab = url.oneOf("tab", TABS) ?? (url.get("q") || url.get("scope") ? "rules" : "differences");
  const own = draft?.content ?? policy;
  const lacksForm = tab !== "versions" && (tab === "file" ? own.text : own.document) === undefined;
  const reading = useReading(lacksForm && draft ? draft.content : null);
  const text = own.text ?? reading.data?.text;
  const document = own.document ?? reading.data?.document;

  function load(file: string) {
    setDraft(editedAsText(null, policy, file));
    url.set({ tab: "file" });
  }

  function onSaved() {
    setDraft(null);
    setHasSaved(true);
    window.scrollTo(0, 0);
  }

  function panel(): ReactNode {
    if (tab === "versions")
      return <Versions inForce={policy.version} hasDraft={!!draft} load={readOnly ? null : load} />;
    if (tab === "file" && text !== undefined) {
      const onChange = (next: string) => setDraft(editedAsText(draft, policy, next));
      return <FileEditor text={text} isDraft={!!draft} readOnly={readOnly} onChange={onChange} />;
    }
    if (tab === "differences" && document) return <Differences document={document} isDraft={!!draft} />;
    if (tab !== "file" && tab !== "differences" && document) {
      return (
        <>
          {!readOnly && (draft?.dropsComments || hasComments(own.text ?? "")) && (
            <Notice tone="info" title="The file has comments.">
              If you edit it in a form, they are lost. To keep them, edit it under File instead.
            </Notice>
          )}
          <Forms
            name={tab}
            document={document}
            readOnly={readOnly}
            set={(path, value) => setDraft(editedByForm(draft, policy, withValue(document, path, value)))}
          />
        </>
      );
    }
    if (!reading.error) return <Loading />;
    return (
      <Notice
        tone="critical"
        role="alert"
        title={tab === "file" ? "Fix the draft in its form first." : "Fix the draft under File first."}
      >
        {reading.error.message}
      </Notice>
    );
  }

  return (
    <Page
      title="Policy"
      beside={<InForce policy={policy} readOnly={readOnly} />}
      actions={
        <Group gap="xs">
          <Button component="a" href="/api/v1/policy.toml" download variant="default" size="compact-sm">
            {draft ? "Export the active policy" : "Export"}
          </Button>
          {!readOnly && <ImportFileButton hasDraft={!!draft} load={load} />}
        </Group>
      }
    >
      {hasSaved && !draft && <Saved policy={policy} />}
      <WriteCacheWarning document={document ?? policy.document} />
      {/* Not UrlTabs, which would drop the scope. */}
      <Tabs value={tab} onChange={(next) => url.set({ tab: next, page: null })}>
        <Tabs.List>
          {Object.entries(TABS).map(([name, label]) => (
            <Tabs.Tab key={name} value={name}>
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={tab} pt="sm">
          <Stack gap="sm">{panel()}</Stack>
        </Tabs.Panel>
      </Tabs>
      {draft && <DraftBar draft={draft} policy={policy} setDraft={setDraft} onSaved={onSaved} />}
    </Page>
  );
}

function InForce({ policy, readOnly }: { policy: Policy; readOnly: boolean }) {
  return (
    <Hint>
      {policy.made_at ? (
        <>
          Version {policy.version} is active, saved by {policy.made_by}, <Time at={policy.made_at} />.
        </>
      ) : (
        "The default settings are active."
      )}
      {readOnly && " Only administrators of all landscapes can change it."}
    </Hint>
  );
}

function Saved({ policy }: { policy: Policy }) {
  return (
    <Notice tone="info" role="status" title={`Version ${policy.version} is saved.`}>
      {policy.hosts_to_judge > 0 ? (
        "It applies to each host as soon as the host is checked again."
      ) : (
        <>
          Every host has been checked again. <Link to="/findings">See the findings</Link>
        </>
      )}
    </Notice>
  );
}
