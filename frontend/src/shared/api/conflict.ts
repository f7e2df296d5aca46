import { hasStatus } from "./client";
import { queryClient } from "./query-client";

/** A 409 says that the page is out of date, so it is read again before the refusal is shown. */
export async function refreshOnConflict(error: unknown): Promise<never> {
  if (hasStatus(error, 409)) await queryClient.invalidateQueries();
  throw error;
}
