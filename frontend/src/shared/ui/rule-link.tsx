import { Link } from "react-router";

/** `inNewTab` is for pages that would lose what was typed into them. */
export function RuleLink({ rule, inNewTab }: { rule: string; inNewTab?: boolean }) {
  return (
    <Link to={`/rules/${encodeURIComponent(rule)}`} target={inNewTab ? "_blank" : undefined}>
      <code>{rule}</code>
    </Link>
  );
}
