import { Board } from "@/features/golive/board";
import { Template } from "@/features/golive/template";
import { WaiverList } from "@/features/waivers/waiver-list";
import { useWaiverRequests } from "@/shared/api/waivers";
import { Page } from "@/shared/ui/page";
import { UrlTabs } from "@/shared/ui/url-tabs";

export default function GoLivesRoute() {
  const requests = useWaiverRequests().data?.total;
  return (
    <Page title="Go-lives">
      <UrlTabs
        tabs={{
          board: { label: "Board", content: <Board /> },
          waivers: { label: "Waivers", count: requests, content: <WaiverList /> },
          template: { label: "Manual items", content: <Template /> },
        }}
      />
    </Page>
  );
}
