import { Fragment } from "react";
import { Facts } from "@/shared/ui/facts";
import { Fold } from "@/shared/ui/fold";
import { Hint } from "@/shared/ui/page";
import { RuleLink } from "@/shared/ui/rule-link";
import { Time } from "@/shared/ui/time";
import { type Checklist, useSignoffs } from "./api";
import { passedRules } from "./item-evidence";

/** What an auditor needs, and a signer does not. */
export function Appendix({ checklist: { system, digest, policy_version, items } }: { checklist: Checklist }) {
  const signoffs = useSignoffs(system.id).query.data?.items ?? [];
  const links = (rules: string[]) =>
    rules.map((rule, index) => (
      <Fragment key={rule}>
        {index > 0 && ", "}
        <RuleLink rule={rule} />
      </Fragment>
    ));
  return (
    <section aria-label="Appendix">
      <Fold summary="Appendix: hashes and rule ids">
        <Facts items={{ "Current digest": <code>{digest}</code>, "Policy version": policy_version }} />
        {signoffs.map((it) => (
          <Facts
            key={it.id}
            items={{
              "Sign-off": <Time at={it.signed_at} />,
              Digest: <code>{it.digest}</code>,
              Seal: <code>{it.seal}</code>,
            }}
          />
        ))}
        {items
          .filter((item) => item.rules.length > 0)
          .map((item) => (
            <div key={item.id}>
              {item.title}: {links(item.rules)}
              {passedRules(item).map(({ text }) => (
                <Hint key={text}>{text}</Hint>
              ))}
            </div>
          ))}
      </Fold>
    </section>
  );
}
