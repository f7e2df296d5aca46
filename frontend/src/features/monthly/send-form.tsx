import { useState } from "react";
import { Link } from "react-router";
import { Choice } from "@/shared/ui/choice";
import { DialogForm } from "@/shared/ui/dialog";
import { Loaded } from "@/shared/ui/loaded";
import { Hint } from "@/shared/ui/page";
import { type Landscape, sendNow, useRecipients } from "./api";

type Props = { landscape: Landscape; month: string; close: () => void };

export function SendForm({ landscape, month, close }: Props) {
  const [chosen, setChosen] = useState<string | null>(null);
  return (
    <Loaded query={useRecipients()}>
      {({ items }) => {
        const able = items.filter(
          (each) => each.kind === "mail" && (each.landscapes?.includes(landscape.name) ?? true),
        );
        return (
          <DialogForm
            submit="Send"
            close={close}
            disabled={!chosen}
            run={() => sendNow(landscape.id, month, Number(chosen))}
            result={() => (
              <div>
                The report is in the <Link to="/alerts">outbox</Link>, which shows whether it was delivered.
              </div>
            )}
          >
            <Choice
              label="Recipient"
              none={able.length ? "Choose a recipient" : "No mail recipient has this landscape"}
              choices={Object.fromEntries(able.map((each) => [each.id, each.name]))}
              value={chosen}
              onChange={setChosen}
            />
            <Hint>
              To add a recipient, or to send the report every month, open{" "}
              <Link to="/alerts?tab=recipients">Alerts</Link>.
            </Hint>
          </DialogForm>
        );
      }}
    </Loaded>
  );
}
