import { ChecklistPage } from "@/features/golive/checklist-page";
import { WaiverHistory } from "@/features/waivers/waiver-history";

export default function GoLiveRoute({ id }: { id: number }) {
  return (
    <ChecklistPage id={id}>
      <WaiverHistory system_id={id} />
    </ChecklistPage>
  );
}
