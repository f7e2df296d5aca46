import { Page } from "@/shared/ui/page";

export default function StatusRoute() {
  return <Page title="Status">{null}</Page>;
}
