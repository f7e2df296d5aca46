import { Checkbox, List } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { Choice } from "@/shared/ui/choice";
import { DialogForm } from "@/shared/ui/dialog";
import { ErrorNotice, Notice } from "@/shared/ui/notice";

type Landscape = Schemas["NamedLandscapeOut"];
type Props = { source: Landscape; others: Landscape[]; close: () => void };

const KINDS = { user: "The user", token: "The API token", group: "The sign-on group", recipient: "The recipient" };

export function MergeForm({ source, others, close }: Props) {
  const [target, setTarget] = useState<string | null>(null);
  const [accepted, setAccepted] = useState("");
  const [path, into_id] = [{ landscape_id: source.id }, Number(target)];
  const preview = useQuery({
    queryKey: ["merge", source.id, into_id],
    queryFn: () => unwrap(api.GET("/api/v1/landscapes/{landscape_id}/merge", { params: { path, query: { into_id } } })),
    enabled: !!target,
  });
  const plan = preview.data;
  // The tick holds for one digest, so a preview that changes by itself must be accepted again.
  const isAccepted = !!plan && accepted === plan.digest;
  const body = { into_id, digest: accepted };
  return (
    <DialogForm
      submit="Merge"
      danger
      close={close}
      disabled={!isAccepted}
      run={() => unwrap(api.POST("/api/v1/landscapes/{landscape_id}/merge", { params: { path }, body }))}
    >
      <Choice
        label="Merge into"
        none="Choose a landscape"
        choices={Object.fromEntries(others.map((each) => [each.id, each.name]))}
        value={target}
        onChange={setTarget}
      />
      <ErrorNotice error={preview.error} />
      {plan && (
        <>
          <Plan plan={plan} />
          <Checkbox
            label="I have read this, and I know that a merge cannot be undone"
            checked={isAccepted}
            onChange={(event) => setAccepted(event.currentTarget.checked ? plan.digest : "")}
          />
        </>
      )}
    </DialogForm>
  );
}

function Plan({ plan }: { plan: Schemas["MergeOut"] }) {
  const { source, target, hosts, moved_sids, joined, dropped_sections, gains } = plan;
  return (
    <>
      <List size="sm" spacing={4}>
        <List.Item>
          {hosts === 1 ? "One host moves" : `${hosts} hosts move`} to {target}. The name {source} will lead to {target}.
        </List.Item>
        {moved_sids.length > 0 && (
          <List.Item>These systems keep their settings and sign-offs: {moved_sids.join(", ")}.</List.Item>
        )}
        {joined.map(({ sid, environment, former_environment, loses_signoff }) => (
          <List.Item key={sid}>
            <strong>{sid} is in both landscapes, and becomes one system</strong> with the settings that it has in{" "}
            {target}.
            {environment !== former_environment &&
              ` Its hosts from ${source} change from ${former_environment} to ${environment}.`}
            {loses_signoff && " It must be signed off again."}
          </List.Item>
        ))}
        {dropped_sections.length > 0 && (
          <List.Item>These sections of the policy are removed: {dropped_sections.join(", ")}.</List.Item>
        )}
        {gains.length === 0 && <List.Item>Nobody gets more access.</List.Item>}
      </List>
      {gains.length > 0 && (
        <Notice tone="warning" title="This gives more access.">
          <List size="sm">
            {gains.map(({ kind, name, gains }) => (
              <List.Item key={`${kind} ${name} ${gains}`}>
                {KINDS[kind]} {name} also gets what is now in {gains}.
              </List.Item>
            ))}
          </List>
        </Notice>
      )}
    </>
  );
}
