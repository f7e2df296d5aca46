import { Stack, TagsInput } from "@mantine/core";
import { keysOf } from "@/shared/lib/labels";
import { Hint } from "@/shared/ui/page";
import { asList, valueAt } from "./document";
import type { FormProps } from "./form";
import { DISCOVERY } from "./wording";

const DESCRIPTIONS: Record<keyof typeof DISCOVERY, string> = {
  sid_tags: "SID and SAP SID always count.",
  environment_tags: "Environment, Env and Stage always count.",
  landscape_tags: "Landscape always counts.",
  vm_names: "For example, vm-{SID}-*",
  resource_groups: "For example, rg-sap-{SID}. Every VM in such a group becomes a host.",
};

export function DiscoveryForm({ document, readOnly, set }: FormProps) {
  return (
    <Stack gap="sm" maw={640}>
      <Hint>
        Add your own tags and names that mark a VM in Azure as an SAP VM. Press Enter after each. Letter case does not
        matter. In a name, <code>{"{SID}"}</code> stands for the SID, and <code>*</code>, <code>?</code> and{" "}
        <code>[0-9]</code> are wildcards.
      </Hint>
      {keysOf(DISCOVERY).map((key) => (
        <TagsInput
          key={key}
          label={DISCOVERY[key]}
          description={DESCRIPTIONS[key]}
          value={asList(valueAt(document, ["discovery", key]))}
          disabled={readOnly}
          onChange={(values) => set(["discovery", key], values.length ? values : undefined)}
        />
      ))}
    </Stack>
  );
}
