import { Button, type ButtonProps } from "@mantine/core";
import { useNavigate } from "react-router";
import { useHasRole } from "@/shared/api/session";
import { useAction } from "@/shared/api/use-action";
import { ErrorNotice } from "@/shared/ui/notice";
import { sendTest } from "./api";

type Props = ButtonProps & { recipientId?: number; children: string };

/** Leads to the outbox, which shows what became of the test. */
export function TestButton({ recipientId, ...button }: Props) {
  const navigate = useNavigate();
  const test = useAction(() => sendTest(recipientId ?? null));
  if (!useHasRole("operator")) return null;
  return (
    <>
      <Button
        variant="default"
        {...button}
        loading={test.isPending}
        onClick={() => test.mutate(undefined, { onSuccess: () => navigate("/alerts") })}
      />
      <ErrorNotice error={test.error} />
    </>
  );
}
