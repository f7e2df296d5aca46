import { Button, FileButton, Group, Paper } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useRef } from "react";
import type { Schemas } from "@/shared/api/types";
import { CodeBlock } from "@/shared/ui/code-block";
import { ErrorNotice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import { useCheck } from "./api";
import { PlanResult } from "./plan-result";

export function PlanUpload({ attributes }: { attributes: Schemas["PlanAttributesOut"] }) {
  const check = useCheck(attributes);
  const resetInput = useRef<() => void>(null);

  function choose(file: File | null | undefined) {
    if (file) check.mutate(file);
    resetInput.current?.();
  }

  // Otherwise the browser would open a dropped plan, and show its secrets.
  useWindowEvent("dragover", (event) => event.preventDefault());
  useWindowEvent("drop", (event) => {
    event.preventDefault();
    choose(event.dataTransfer?.files[0]);
  });

  return (
    <>
      <Paper p="sm" bg="var(--sunken)" bd="1px dashed var(--edge)">
        <Group gap="xs" mb={6}>
          <FileButton resetRef={resetInput} onChange={choose}>
            {(props) => (
              <Button {...props} loading={check.isPending}>
                Choose a plan
              </Button>
            )}
          </FileButton>
          {attributes.example && (
            <Button
              variant="default"
              onClick={() => choose(new File([JSON.stringify(attributes.example)], "example.json"))}
            >
              Check an example
            </Button>
          )}
          <Hint>{check.variables?.name ?? "You can also drop the file here."}</Hint>
        </Group>
        <Hint>
          A plan holds secrets. Your browser sends only the settings of VMs, disks and NetApp volumes, and Diskscape
          stores nothing of it.
        </Hint>
      </Paper>
      <ErrorNotice error={check.error} />
      {check.data ? (
        <PlanResult answer={check.data} />
      ) : (
        <>
          <Section title="How to save a plan" about="With OpenTofu, use tofu instead of terraform.">
            <CodeBlock>{"terraform plan -out=tfplan\nterraform show -json tfplan > plan.json"}</CodeBlock>
          </Section>
          <Section title="How to check every pull request" about="Put a viewer's API token into DISKSCAPE_TOKEN.">
            <CodeBlock>{`diskscape check --terraform plan.json --server ${location.origin} --format markdown`}</CodeBlock>
          </Section>
        </>
      )}
    </>
  );
}
