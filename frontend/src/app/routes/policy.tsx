import { usePolicy } from "@/features/policy/api";
import { PolicyEditor } from "@/features/policy/policy-editor";
import { Loaded } from "@/shared/ui/loaded";

export default function PolicyRoute() {
  return <Loaded query={usePolicy()}>{(policy) => <PolicyEditor policy={policy} />}</Loaded>;
}
