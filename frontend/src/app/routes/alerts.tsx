import { useAlerting } from "@/features/alerts/api";
import { DemoFault } from "@/features/alerts/demo-fault";
import { Outbox } from "@/features/alerts/outbox";
import { Recipients } from "@/features/alerts/recipients";
import { MailSettings, SetUpNotice } from "@/features/alerts/set-up";
import { Windows } from "@/features/alerts/windows";
import { useAbout } from "@/shared/api/overview";
import { Loaded } from "@/shared/ui/loaded";
import { Page } from "@/shared/ui/page";
import { UrlTabs } from "@/shared/ui/url-tabs";

export default function AlertsRoute() {
  const isDemo = useAbout().data?.demo;
  return (
    <Page title="Alerts">
      <Loaded query={useAlerting()}>
        {(alerting) => (
          <>
            <SetUpNotice alerting={alerting} />
            {isDemo && <DemoFault />}
            <UrlTabs
              tabs={{
                outbox: { label: "Outbox", content: <Outbox alerting={alerting} /> },
                recipients: {
                  label: "Recipients",
                  content: (
                    <>
                      <Recipients />
                      <MailSettings alerting={alerting} />
                    </>
                  ),
                },
                maintenance: { label: "Maintenance", content: <Windows /> },
              }}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}
