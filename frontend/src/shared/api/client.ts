import createClient from "openapi-fetch";
import type { paths } from "./schema";

// A request that hangs must fail, or old data would stay on the page with no warning.
const TIMEOUT_MS = 30_000;

export const api = createClient<paths>({
  headers: { "X-Requested-With": "diskscape" },
  fetch: (request) => fetch(request, { signal: AbortSignal.timeout(TIMEOUT_MS) }),
});

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 if there was no answer. */
    readonly status: number,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status;

/** The body of a successful answer. Anything else throws an ApiError with a sentence for the user. */
export async function unwrap<T>(call: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await call.catch(() => {
    throw new ApiError("The server did not answer. Check your connection and that Diskscape is running.", 0);
  });
  if (response.ok) return data as T;
  const detail = error && typeof error === "object" && "detail" in error ? error.detail : null;
  const fallback = `The server answered with status ${response.status}. If this continues, check its log.`;
  throw new ApiError(typeof detail === "string" ? detail : fallback, response.status);
}
