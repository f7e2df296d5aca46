import { Stack } from "@mantine/core";
import { useRules } from "@/shared/api/rules";
import { Loaded } from "@/shared/ui/loaded";
import { useChoices } from "./api";
import { CacheForm } from "./cache-form";
import { DiscoveryForm } from "./discovery-form";
import type { FormProps, ScopedFormProps } from "./form";
import { NamesForm } from "./names-form";
import { OffHoursForm } from "./off-hours-form";
import { PathsForm } from "./paths-form";
import classes from "./policy.module.css";
import { RulesForm } from "./rules-form";
import { Scoped } from "./scoped";
import { SizesForm } from "./sizes-form";

export const FORMS = {
  rules: "Rules",
  cache: "Cache settings",
  names: "Names",
  paths: "Paths",
  "off-hours": "Off-hours",
  sizes: "VM sizes",
  discovery: "Discovery",
};

export function Forms({ name, ...form }: FormProps & { name: keyof typeof FORMS }) {
  const rules = useRules();
  const choices = useChoices();

  function scopedForm(props: ScopedFormProps) {
    if (name === "paths") return <PathsForm {...props} />;
    if (name === "off-hours") return <OffHoursForm {...props} />;
    if (name === "rules") return <Loaded query={rules}>{(all) => <RulesForm rules={all} {...props} />}</Loaded>;
    const Form = name === "cache" ? CacheForm : NamesForm;
    return <Loaded query={choices}>{(offered) => <Form choices={offered} {...props} />}</Loaded>;
  }

  return (
    <Stack gap="sm" className={classes.forms}>
      {name === "sizes" ? (
        <Loaded query={choices}>{(offered) => <SizesForm choices={offered} {...form} />}</Loaded>
      ) : name === "discovery" ? (
        <DiscoveryForm {...form} />
      ) : (
        <Scoped document={form.document}>{(scoped) => scopedForm({ ...form, ...scoped })}</Scoped>
      )}
    </Stack>
  );
}
