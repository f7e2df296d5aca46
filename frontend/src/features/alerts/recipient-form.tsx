import { Checkbox, Group, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { api, unwrap } from "@/shared/api/client";
import { useLandscapesAs } from "@/shared/api/session";
import { BROWSER_ZONE } from "@/shared/lib/days";
import { ENVIRONMENTS, keysOf } from "@/shared/lib/labels";
import { Choice } from "@/shared/ui/choice";
import { DialogForm } from "@/shared/ui/dialog";
import { isChosen, LandscapeAccess } from "@/shared/ui/landscape-access";
import { TimeZoneField } from "@/shared/ui/time-zone-field";
import type { Recipient } from "./api";

export const KINDS = { mail: "Mail", teams: "Teams webhook", json: "JSON webhook" };
export const LEAST_SEVERITIES = { warning: "Warning and critical", critical: "Critical only" };

const FIELDS: Record<string, string> = { sids: "SIDs", url: "URL", name: "Name" };

/** The API names a field as its body does. */
function withLabels(error: Error): never {
  error.message = error.message.replace(/\b(sids|url|name)(\.\d+)?:/g, (_, field) => `${FIELDS[field]}:`);
  throw error;
}

export function RecipientForm({ recipient, close }: { recipient?: Recipient; close: () => void }) {
  const [kind, setKind] = useState(recipient?.kind ?? "mail");
  const [name, setName] = useInputState(recipient?.name ?? "");
  const [url, setUrl] = useInputState("");
  const [sids, setSids] = useInputState(recipient?.sids.join(", ") ?? "");
  const [environments, setEnvironments] = useState<string[]>(recipient?.environments ?? []);
  const [severity, setSeverity] = useState<keyof typeof LEAST_SEVERITIES>(
    recipient?.least_severity === "critical" ? "critical" : "warning",
  );
  const [reminder, setReminder] = useInputState(recipient?.reminder ?? false);
  const [digest, setDigest] = useInputState(recipient?.digest ?? false);
  const [monthly, setMonthly] = useInputState(recipient?.monthly_report ?? false);
  const [onlyMonthly, setOnlyMonthly] = useInputState(recipient?.alerts === false);
  const [zone, setZone] = useState(recipient?.time_zone ?? BROWSER_ZONE);
  const own = useLandscapesAs("admin");
  const [landscapes, setLandscapes] = useState(recipient ? recipient.landscapes : own);
  const [based_on] = useState(recipient?.version);
  const isMail = kind === "mail";
  const alerts = !(isMail && monthly && onlyMonthly);
  const body = {
    kind,
    name,
    url: (!isMail && url) || null,
    sids: sids.split(/[\s,;]+/).filter(Boolean),
    environments: keysOf(ENVIRONMENTS).filter((each) => environments.includes(each)),
    landscapes,
    least_severity: severity,
    alerts,
    reminder: alerts && reminder,
    digest: alerts && digest,
    monthly_report: isMail && monthly,
    time_zone: isMail ? zone : null,
  };
  const save = () =>
    unwrap(
      recipient
        ? api.PUT("/api/v1/alerts/recipients/{recipient_id}", {
            params: { path: { recipient_id: recipient.id } },
            body: { ...body, based_on },
          })
        : api.POST("/api/v1/alerts/recipients", { body }),
    ).catch(withLabels);
  return (
    <DialogForm submit="Save" close={close} run={save} disabled={!isChosen(landscapes)}>
      <Choice label="Alert by" choices={KINDS} value={kind} onChange={setKind} disabled={!!recipient} />
      <TextInput
        label={isMail ? "Mail address" : "Name"}
        type={isMail ? "email" : "text"}
        maxLength={200}
        required
        data-autofocus
        value={name}
        onChange={setName}
      />
      {!isMail && (
        <TextInput
          label="URL"
          description={recipient ? "Leave empty to keep the current URL" : "It is a secret, and is never shown again"}
          type="url"
          autoComplete="off"
          required={!recipient}
          value={url}
          onChange={setUrl}
        />
      )}
      {isMail && <TimeZoneField value={zone} onChange={setZone} />}
      <LandscapeAccess value={landscapes} onChange={setLandscapes} />
      <TextInput
        label="SIDs"
        description="Separate them with commas, or leave empty for all. A system includes its database system"
        value={sids}
        onChange={setSids}
      />
      <Checkbox.Group
        label="Environments"
        description="Select none to get all"
        value={environments}
        onChange={setEnvironments}
      >
        <Group mt={6} gap="sm">
          {keysOf(ENVIRONMENTS).map((each) => (
            <Checkbox key={each} value={each} label={ENVIRONMENTS[each]} />
          ))}
        </Group>
      </Checkbox.Group>
      <Choice label="Severity" choices={LEAST_SEVERITIES} value={severity} onChange={setSeverity} />
      <Checkbox label="Daily reminder while a critical finding is open" checked={reminder} onChange={setReminder} />
      <Checkbox label="Weekly summary" checked={digest} onChange={setDigest} />
      {isMail && (
        <Checkbox
          label="Monthly report"
          description="A PDF for each of its landscapes, with all their systems, on the first of the month"
          checked={monthly}
          onChange={setMonthly}
        />
      )}
      {isMail && monthly && (
        <Checkbox
          ml="lg"
          label="Send only the monthly report"
          description="This address gets no alerts, reminders or weekly summaries"
          checked={onlyMonthly}
          onChange={setOnlyMonthly}
        />
      )}
    </DialogForm>
  );
}
