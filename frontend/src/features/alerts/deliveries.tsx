import { Button, Group, Stack } from "@mantine/core";
import { useHasRole } from "@/shared/api/session";
import { useAction } from "@/shared/api/use-action";
import { plural, withStop } from "@/shared/lib/format";
import { ConfirmButton } from "@/shared/ui/dialog";
import { ErrorNotice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";
import { Age } from "@/shared/ui/time";
import { dismiss, type Message, retry } from "./api";

type Delivery = Message["deliveries"][number];

export function Deliveries({ message }: { message: Message }) {
  const again = useAction(() => retry(message.id));
  const isStuck = message.deliveries.some(({ state, last_error }) => last_error && isUnsent(state));
  const canAct = useHasRole("operator");
  return (
    <Stack gap={4}>
      {message.deliveries.map((delivery) => (
        <div key={delivery.id}>
          {badge(delivery)} {delivery.name}
          {delivery.channel === "webhook" && " (webhook)"}
          {(delivery.last_error || delivery.state === "superseded") && <Hint>{attempts(delivery)}</Hint>}
        </div>
      ))}
      {canAct && isStuck && (
        <Group gap={6}>
          <Button variant="default" size="compact-xs" loading={again.isPending} onClick={() => again.mutate()}>
            Try again
          </Button>
          <ConfirmButton label="Stop sending" title="Stop sending this message?" run={() => dismiss(message.id)}>
            The remaining recipients will not get it. Its findings stay open.
          </ConfirmButton>
        </Group>
      )}
      <ErrorNotice error={again.error} />
    </Stack>
  );
}

const isUnsent = (state: Delivery["state"]) => state === "waiting" || state === "refused";

function badge({ state, last_error }: Delivery) {
  if (state === "sent") return <ToneBadge tone="ok">Sent</ToneBadge>;
  if (state === "refused") return <ToneBadge tone="critical">Refused</ToneBadge>;
  if (state === "dismissed") return <ToneBadge tone="unknown">Stopped</ToneBadge>;
  if (state === "superseded") return <ToneBadge tone="unknown">Replaced</ToneBadge>;
  return last_error ? <ToneBadge tone="warning">Retrying</ToneBadge> : <ToneBadge tone="info">Pending</ToneBadge>;
}

function attempts({ state, attempts, last_error, next_attempt_at }: Delivery) {
  if (state === "sent") return `Sent at attempt ${attempts}. Earlier error: ${last_error}`;
  if (state === "superseded") return "Not sent, because a newer message to this recipient replaces it.";
  return (
    <>
      {withStop(last_error ?? "")} {plural(attempts, "attempt")}
      {state === "waiting" && (
        <>
          , next <Age at={next_attempt_at} />
        </>
      )}
    </>
  );
}
