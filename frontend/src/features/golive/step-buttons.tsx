import { Button, Group, Modal } from "@mantine/core";
import { useState } from "react";
import { useHasRole, useMe } from "@/shared/api/session";
import { Hint } from "@/shared/ui/page";
import type { Checklist } from "./api";
import { STEPS, StepForm } from "./step-form";
import { nextSteps, type Step } from "./steps";

/** The dialog outlives its button, so that a refresh neither closes it nor changes what it is about. */
export function StepButtons({ checklist }: { checklist: Checklist }) {
  const reader = {
    id: useMe().data?.id ?? null,
    isOperator: useHasRole("operator"),
    isApprover: useHasRole("approver"),
  };
  const [first] = useState(checklist);
  const [begun, setBegun] = useState<{ step: Step; seen: Checklist } | null>(null);
  const { steps, whyNot } = nextSteps(checklist, reader);
  const close = () => setBegun(null);
  return (
    <Group gap="xs">
      {whyNot && <Hint>{whyNot}</Hint>}
      {steps.map((step) => (
        <Button
          key={step}
          variant={step === "reject" || checklist.stage === "signed" ? "default" : "filled"}
          onClick={() => setBegun({ step, seen: checklist })}
        >
          {step === "submit" ? (checklist.submission ? "Submit again" : "Submit for sign-off") : STEPS[step].label}
        </Button>
      ))}
      <Modal
        opened={!!begun}
        onClose={close}
        title={begun && `${STEPS[begun.step].label} the checklist of ${checklist.system.sid}`}
        size={620}
        closeOnClickOutside={false}
        transitionProps={{ exitDuration: 0 }}
      >
        {begun && <StepForm {...begun} first={first} now={checklist} close={close} />}
      </Modal>
    </Group>
  );
}
