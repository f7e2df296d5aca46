import { Link } from "react-router";
import { useAbout } from "@/shared/api/overview";
import { useHasRoleEverywhere } from "@/shared/api/session";
import { plural } from "@/shared/lib/format";
import { Facts } from "@/shared/ui/facts";
import { Notice } from "@/shared/ui/notice";
import { Section } from "@/shared/ui/page";
import type { Alerting } from "./api";

const SECURITY = { none: "unencrypted", starttls: "STARTTLS", tls: "TLS" };

export function SetUpNotice({ alerting }: { alerting: Alerting }) {
  if (alerting.mail_lacks_server) {
    return (
      <Notice
        tone="warning"
        title={alerting.reaches_anyone ? "Only webhooks are alerted." : "Nobody is being alerted."}
      >
        Mail recipients need a mail server. Set <code>DISKSCAPE_SMTP_URL=smtp://mail.example.com:25</code> for the
        server and any worker, and restart them.
      </Notice>
    );
  }
  if (alerting.reaches_anyone) return null;
  return (
    <Notice tone="warning" title="Nobody is being alerted.">
      Set {!alerting.smtp && <code>DISKSCAPE_SMTP_URL=smtp://mail.example.com:25</code>}
      {!alerting.smtp && " and "}
      <code>DISKSCAPE_ALERT_TO=basis@example.com</code> for the server and any worker, and restart them. Or{" "}
      <Link to="/alerts?tab=recipients">add a recipient</Link>
      {!alerting.smtp && " with a webhook, which needs no mail server"}.
    </Notice>
  );
}

export function MailSettings({ alerting }: { alerting: Alerting }) {
  const { smtp, alert_to, hour } = alerting;
  const isDemo = useAbout().data?.demo;
  if (!useHasRoleEverywhere("viewer")) return null;
  return (
    <Section title="Mail settings" about="These come from environment variables.">
      <Facts
        items={{
          "Always alerted": alert_to.join(", ") || "Nobody: DISKSCAPE_ALERT_TO is not set",
          "Mail server": smtp
            ? `${smtp.host}:${smtp.port}, ${SECURITY[smtp.security]}`
            : "None: DISKSCAPE_SMTP_URL is not set",
          Sender: smtp && alerting.sender,
          Grouping: `${plural(alerting.group_seconds, "second")} per SID`,
          "Reminder and summary": `Daily and on Mondays, at ${String(hour).padStart(2, "0")}:00 UTC`,
          "Links lead to": `${alerting.links_to}${alerting.has_public_url || isDemo ? "" : " (set DISKSCAPE_PUBLIC_URL to change it)"}`,
        }}
      />
    </Section>
  );
}
