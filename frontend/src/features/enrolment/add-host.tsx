import { Button, Paper, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { api, unwrap } from "@/shared/api/client";
import { useLandscapes } from "@/shared/api/landscapes";
import { useLandscapesAs } from "@/shared/api/session";
import type { Schemas } from "@/shared/api/types";
import { useAction } from "@/shared/api/use-action";
import { Facts } from "@/shared/ui/facts";
import { ErrorNotice, Notice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import { Secret } from "@/shared/ui/secret";
import { Time } from "@/shared/ui/time";
import { Arrivals } from "./arrivals";

export function AddHost() {
  const every = useLandscapes().data?.items.map((each) => each.name);
  const own = useLandscapesAs("admin");
  const known = own ?? every ?? [];
  const [name, setName] = useInputState("");
  const [typed, setLandscape] = useInputState<string | null>(null);
  const [days, setDays] = useInputState("7");
  const landscape = typed ?? (own || known.length === 1 ? known[0] : undefined) ?? "default";
  const body = { name, landscape, expires_in_days: Number(days) };
  const create = useAction(() => unwrap(api.POST("/api/v1/enrolment-tokens", { body })));

  return (
    <Stack maw={900} gap="sm">
      <Paper withBorder p="md">
        <Section title="1. Create an enrolment token" about="One token enrols any number of hosts until it expires.">
          {create.data ? (
            <div>
              <strong>{create.data.token.name}</strong> enrols hosts into the landscape “{create.data.token.landscape}”{" "}
              until <Time at={create.data.token.expires_at} />.
            </div>
          ) : (
            <form
              onSubmit={(event) => {
                event.preventDefault();
                create.mutate();
              }}
            >
              <Stack gap="sm">
                <SimpleGrid cols={{ base: 1, sm: 3 }}>
                  <TextInput
                    label="Token name"
                    description="To recognise it later"
                    maxLength={100}
                    required
                    value={name}
                    onChange={setName}
                  />
                  <TextInput
                    label="Landscape"
                    description="Separates systems that have the same SID"
                    list="landscapes"
                    maxLength={100}
                    required
                    value={landscape}
                    onChange={setLandscape}
                  />
                  <TextInput
                    label="Days until it expires"
                    description="Enrolled hosts keep reporting"
                    type="number"
                    min={1}
                    max={365}
                    required
                    value={days}
                    onChange={setDays}
                  />
                </SimpleGrid>
                <datalist id="landscapes">
                  {known.map((each) => (
                    <option key={each} value={each} />
                  ))}
                </datalist>
                <ErrorNotice error={create.error} />
                <Button type="submit" mr="auto" loading={create.isPending}>
                  Create token
                </Button>
              </Stack>
            </form>
          )}
        </Section>
      </Paper>
      <Paper withBorder p="md">
        <Section
          title="2. Run two lines on the host"
          about="It needs Python 3.6 or later and root. The agent opens no port and reports every 15 minutes."
        >
          {create.data ? <Lines made={create.data} /> : <Hint>They appear here after you create the token.</Hint>}
        </Section>
      </Paper>
      {create.data && (
        <Paper withBorder p="md">
          <Section title="3. Wait for the host">
            <Arrivals token={create.data.token} />
          </Section>
        </Paper>
      )}
    </Stack>
  );
}

function Lines({ made }: { made: Schemas["EnrolmentTokenWithSecret"] }) {
  return (
    <>
      {made.warning && <Notice tone="warning">{made.warning}</Notice>}
      <Secret label="Paste into a shell">{made.lines}</Secret>
      <Facts
        items={{
          "Private CA": (
            <>
              Add <code>--cacert FILE</code> after <code>curl</code>, and <code>--ca-file FILE</code> after{" "}
              <code>enrol</code>.
            </>
          ),
          Proxy: (
            <>
              Add <code>--proxy http://HOST:PORT</code> after both commands. The agent does not read{" "}
              <code>https_proxy</code>.
            </>
          ),
        }}
      />
    </>
  );
}
