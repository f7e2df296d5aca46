import { Button, FileButton, Group, Paper } from "@mantine/core";
import { useRef } from "react";
import { useHasRoleEverywhere } from "@/shared/api/session";
import type { Schemas } from "@/shared/api/types";
import { withStop } from "@/shared/lib/format";
import { CodeBlock } from "@/shared/ui/code-block";
import { Facts } from "@/shared/ui/facts";
import { Loaded } from "@/shared/ui/loaded";
import { ErrorNotice, Notice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import { Time } from "@/shared/ui/time";
import { usePrices, useRemovePrices, useUploadPrices } from "./api";

type State = Schemas["PricesOut"];

const EXAMPLE = `Meter,Price,Unit,Currency,Discount,Region
P30 LRS Disk,YOUR_PRICE,1/Month,EUR,15%,westeurope
Premium LRS Provisioned Capacity,YOUR_PRICE,1 GiB/Hour,EUR,15%,`;

export function Prices() {
  return (
    <Loaded query={usePrices()}>
      {(state) => (
        <>
          {state.error && (
            <Notice tone="warning" title="The prices could not be read from Azure:">
              {withStop(state.error)} Diskscape tries again every hour.
            </Notice>
          )}
          <Paper withBorder p="sm">
            <Facts
              items={{
                "In use": state.in_force?.origin ?? "There are no prices yet.",
                Currency: state.in_force?.currency,
                "Number of prices": state.in_force && state.count,
                "Retail Prices API": reading(state),
                "Last request": state.asked_at && <Time at={state.asked_at} />,
              }}
            />
          </Paper>
          <Upload isUploaded={state.is_uploaded} />
        </>
      )}
    </Loaded>
  );
}

function reading({ reads_azure, is_uploaded }: State) {
  if (!reads_azure)
    return "It is not used. To use it, connect Azure's public cloud and turn on DISKSCAPE_AZURE_PRICES.";
  return is_uploaded
    ? "It is not read while a file is in use."
    : "It is read once a day, for the regions of your hosts.";
}

function Upload({ isUploaded }: { isUploaded: boolean }) {
  const [upload, remove, resetInput] = [useUploadPrices(), useRemovePrices(), useRef<() => void>(null)];

  function choose(file: File | null) {
    if (file) upload.mutate(file);
    resetInput.current?.();
  }

  return (
    <Section
      title="Use your own prices"
      about="Upload your own table as CSV, or a saved answer of the Retail Prices API. It replaces all other prices."
    >
      {useHasRoleEverywhere("admin") ? (
        <Group gap="xs">
          <FileButton resetRef={resetInput} onChange={choose}>
            {(props) => (
              <Button {...props} loading={upload.isPending}>
                Upload prices
              </Button>
            )}
          </FileButton>
          {isUploaded && (
            <Button variant="default" loading={remove.isPending} onClick={() => remove.mutate()}>
              Remove the uploaded prices
            </Button>
          )}
        </Group>
      ) : (
        <Hint>This needs an administrator of all landscapes.</Hint>
      )}
      <ErrorNotice error={upload.error ?? remove.error} />
      <CodeBlock>{EXAMPLE}</CodeBlock>
      <Hint>
        Meters have Azure's names, and a disk without a price names the meter that it needs. The discount and the region
        are optional. A row without a region applies everywhere.
      </Hint>
    </Section>
  );
}
