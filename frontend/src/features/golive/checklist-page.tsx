import type { ReactNode } from "react";
import { Link } from "react-router";
import { Loaded } from "@/shared/ui/loaded";
import { Hint, Page } from "@/shared/ui/page";
import { useChecklist } from "./api";
import { Appendix } from "./appendix";
import { Downloads } from "./downloads";
import { Items } from "./items";
import { Signoffs } from "./signoffs";
import { Verdict } from "./verdict";
import { aboutSystem } from "./wording";

export function ChecklistPage({ id, children }: { id: number; children: ReactNode }) {
  return (
    <Loaded query={useChecklist(id)}>
      {(checklist) => (
        <Page
          title={`Go-live of ${checklist.system.sid}`}
          landscape={checklist.system.landscape}
          beside={
            <Hint>
              {aboutSystem(checklist.system)}
              {checklist.system.database_sid && ` · with its database ${checklist.system.database_sid}`} ·{" "}
              <Link to={`/systems/${id}`}>Disks and findings</Link> · <Link to="/golives">All go-lives</Link>
            </Hint>
          }
          actions={<Downloads checklist={checklist} />}
        >
          <Verdict checklist={checklist} />
          <Items checklist={checklist} />
          {checklist.signoff && <Signoffs checklist={checklist} />}
          {children}
          <Appendix checklist={checklist} />
        </Page>
      )}
    </Loaded>
  );
}
