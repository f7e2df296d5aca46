import { Button, Group, SegmentedControl, TextInput } from "@mantine/core";
import { type FormEvent, useState } from "react";
import { toLocalMinute } from "@/shared/lib/days";
import { HOUR_MS, PERIODS, usePeriod } from "./period";

export function PeriodPicker() {
  const { period, showLast } = usePeriod();
  return (
    <Group gap="md" align="end" style={{ rowGap: 6 }}>
      <SegmentedControl
        size="xs"
        aria-label="Period"
        data={Object.entries(PERIODS).map(([value, label]) => ({ value, label }))}
        value={"hours" in period ? String(period.hours) : ""}
        onChange={showLast}
      />
      <JobTime key={JSON.stringify(period)} />
    </Group>
  );
}

const localOf = (time: string) => (Number.isNaN(Date.parse(time)) ? "" : toLocalMinute(Date.parse(time)));

function JobTime() {
  const { period, show } = usePeriod();
  const [from, setFrom] = useState("since" in period ? localOf(period.since) : "");
  const [to, setTo] = useState("until" in period ? localOf(period.until) : "");
  const isBackwards = !!from && !!to && to <= from;

  function onSubmit(event: FormEvent) {
    event.preventDefault();
    if (!isBackwards) show({ from: Date.parse(from), to: to ? Date.parse(to) : Date.parse(from) + HOUR_MS });
  }

  const field = { size: "xs", type: "datetime-local", min: "2000-01-01T00:00", max: "2999-12-31T23:59" };
  return (
    <Group component="form" gap="xs" align="end" onSubmit={onSubmit}>
      <TextInput
        {...field}
        label="The job was slow from"
        required
        withAsterisk={false}
        value={from}
        onChange={(event) => setFrom(event.currentTarget.value)}
      />
      <TextInput
        {...field}
        label="Until (empty: one hour later)"
        error={isBackwards && "This must be after the start."}
        value={to}
        onChange={(event) => setTo(event.currentTarget.value)}
      />
      <Button type="submit" size="xs" variant="default">
        Check this time
      </Button>
    </Group>
  );
}
