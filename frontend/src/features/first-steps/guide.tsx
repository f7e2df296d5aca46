import { Button, Group, Paper, Title } from "@mantine/core";
import { Link } from "react-router";
import { useAzure } from "@/shared/api/overview";
import { useHasRole, useHasRoleEverywhere } from "@/shared/api/session";
import { keysOf, USER_ROLES } from "@/shared/lib/labels";
import { Loaded } from "@/shared/ui/loaded";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";
import { useStepsTaken } from "./api";
import classes from "./guide.module.css";
import { STEPS, type Step } from "./steps";

export function Guide() {
  // Azure is connected for the whole installation.
  const hasAll = useHasRoleEverywhere("viewer");
  const names = keysOf(STEPS).filter((name) => hasAll || name !== "azure");
  const failure = useAzure().data?.subscriptions.find((each) => each.error && !each.last_success_at);
  return (
    <Loaded query={useStepsTaken()}>
      {(taken) => {
        const next = names.find((name) => !taken[name]);
        return (
          <>
            {failure && (
              <Notice tone="critical" title={`Subscription ${failure.id} could not be read.`}>
                {failure.error}
              </Notice>
            )}
            <Paper component="ol" withBorder aria-label="First steps" className={classes.steps}>
              {names.map((name) => (
                <StepRow key={name} step={STEPS[name]} isDone={taken[name]} isNext={name === next} />
              ))}
            </Paper>
          </>
        );
      }}
    </Loaded>
  );
}

function StepRow({ step, isDone, isNext }: { step: Step; isDone: boolean; isNext: boolean }) {
  const mayTake = useHasRole(step.needs);
  return (
    <li>
      <div>
        <Group gap="xs">
          <Title order={2} fz="md">
            {step.title}
          </Title>
          {isDone && <ToneBadge tone="ok">Done</ToneBadge>}
        </Group>
        <Hint>
          {step.about} {!isDone && `It is done when ${step.doneWhen}.`}
        </Hint>
      </div>
      {!isDone &&
        (mayTake ? (
          <Button component={Link} to={step.link.to} variant={isNext ? "filled" : "default"} size="xs">
            {step.link.label}
          </Button>
        ) : (
          <Hint>Ask an {USER_ROLES[step.needs].toLowerCase()}</Hint>
        ))}
    </li>
  );
}
