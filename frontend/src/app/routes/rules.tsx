import { Link } from "react-router";
import { RuleOverrides } from "@/features/policy/rule-overrides";
import { Catalogue } from "@/features/rules/catalogue";
import { useRules } from "@/shared/api/rules";
import { plural } from "@/shared/lib/format";
import { Loaded } from "@/shared/ui/loaded";
import { Hint, Page } from "@/shared/ui/page";

export default function RulesRoute() {
  const query = useRules();
  return (
    <Page
      title="Rules"
      beside={query.data && <Hint>{plural(query.data.length, "rule")}</Hint>}
      actions={<Link to="/findings?tab=not-evaluated">See what was not evaluated</Link>}
    >
      <Loaded query={query}>
        {(rules) => <Catalogue rules={rules} policyOf={(rule) => <RuleOverrides rule={rule} />} />}
      </Loaded>
    </Page>
  );
}
