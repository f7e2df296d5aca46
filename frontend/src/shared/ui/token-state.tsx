import { Time } from "./time";

type Token = { expires_at: string | null; revoked_at: string | null };

export const isLive = (token: Token) =>
  !token.revoked_at && !(token.expires_at && Date.parse(token.expires_at) <= Date.now());

export function TokenState({ token }: { token: Token }) {
  const at = token.revoked_at ?? token.expires_at;
  if (!at) return "Valid until revoked";
  return (
    <>
      {token.revoked_at ? "Revoked" : isLive(token) ? "Valid until" : "Expired"} <Time at={at} />
    </>
  );
}
