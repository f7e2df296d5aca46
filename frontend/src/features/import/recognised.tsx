import { Group, Stack } from "@mantine/core";
import type { Schemas } from "@/shared/api/types";
import { plural, withStop } from "@/shared/lib/format";
import { CodeBlock } from "@/shared/ui/code-block";
import { CopyButton } from "@/shared/ui/copy-button";
import { Fold } from "@/shared/ui/fold";
import { Hint } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";

type Output = Schemas["FileState"];

const STATES = { missing: "Missing", partial: "Partly read", unreadable: "Unreadable", recognised: "Recognised" };

/** Which outputs were read, and the command for each of the others. */
export function Recognised({ outputs }: { outputs: Output[] }) {
  const read = outputs.filter(({ state }) => state === "recognised");
  const optional = outputs.filter(({ state, needed }) => state === "missing" && !needed);
  const lacking = outputs.filter((output) => !read.includes(output) && !optional.includes(output));
  return (
    <>
      <div>
        <strong>Recognised: </strong>
        {read.map(({ name }) => name).join(", ") || "nothing in full"}
      </div>
      {read.flatMap(({ name, remarks = [] }) =>
        remarks.map((remark) => (
          <Hint key={`${name} ${remark}`}>
            {name}: {withStop(remark)}
          </Hint>
        )),
      )}
      {lacking.map((output) => (
        <Lacking key={output.name} output={output} />
      ))}
      {optional.length > 0 && (
        <Fold summary={`${plural(optional.length, "more output")} would improve the check`}>
          {optional.map((output) => (
            <Lacking key={output.name} output={output} />
          ))}
        </Fold>
      )}
    </>
  );
}

function Lacking({ output: { name, state, needed, adds, command, remarks = [] } }: { output: Output }) {
  return (
    <Stack gap={4} role="group" aria-label={name}>
      <Group justify="space-between" gap="xs">
        <div>
          <ToneBadge tone={needed ? "warning" : "unknown"}>
            {STATES[state]}
            {needed && ", and needed"}
          </ToneBadge>{" "}
          <strong>{name}</strong>
        </div>
        <CopyButton text={command} label="Copy the command" />
      </Group>
      <Hint>
        {withStop(adds)}
        {remarks.length > 0 && ` Problem: ${withStop(remarks.join("; "))}`}
      </Hint>
      <CodeBlock>{command}</CodeBlock>
    </Stack>
  );
}
