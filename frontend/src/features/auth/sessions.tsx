import { api, unwrap } from "@/shared/api/client";
import { usePaged } from "@/shared/api/use-paged";
import { DataTable } from "@/shared/ui/data-table";
import { ConfirmButton } from "@/shared/ui/dialog";
import { Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { Age, Time } from "@/shared/ui/time";
import { browserName } from "./browser-name";

const SCOPES = {
  own: { title: "Your sessions", path: "/api/v1/me/sessions" },
  everyone: { title: "Sessions", path: "/api/v1/sessions" },
} as const;

export function Sessions({ of }: { of: keyof typeof SCOPES }) {
  const { title, path } = SCOPES[of];
  const list = usePaged(["sessions", of], (query) => unwrap(api.GET(path, { params: { query } })));
  const end = (session_id: number) => unwrap(api.DELETE(`${path}/{session_id}`, { params: { path: { session_id } } }));
  return (
    <Section
      title={title}
      about="A session also ends when it is idle. An automatic refresh does not count as activity."
    >
      <PagedList list={list} empty={null}>
        {(sessions) => (
          <DataTable
            label={title}
            rows={sessions}
            columns={{
              User: of === "everyone" && ((session) => <strong>{session.username}</strong>),
              Browser: (session) => <span title={session.user_agent}>{browserName(session.user_agent)}</span>,
              From: (session) => session.address || "Unknown",
              "Signed in": (session) => <Time at={session.created_at} />,
              "Last used": (session) => <Age at={session.active_at} />,
              Expires: (session) => <Time at={session.expires_at} />,
              Action: (session) =>
                session.is_current ? (
                  "This session"
                ) : (
                  <ConfirmButton
                    label="End"
                    title={`End this session of ${session.username}?`}
                    run={() => end(session.id)}
                  >
                    That browser is signed out at once. The user can sign in again.
                  </ConfirmButton>
                ),
            }}
          />
        )}
      </PagedList>
    </Section>
  );
}
