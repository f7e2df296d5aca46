import { useAttributes } from "@/features/terraform/api";
import { PlanUpload } from "@/features/terraform/plan-upload";
import { Loaded } from "@/shared/ui/loaded";
import { Hint, Page } from "@/shared/ui/page";

export default function TerraformRoute() {
  return (
    <Page
      title="Check a Terraform plan"
      beside={<Hint>See what a plan would do to your systems before you apply it.</Hint>}
    >
      <Loaded query={useAttributes()}>{(attributes) => <PlanUpload attributes={attributes} />}</Loaded>
    </Page>
  );
}
