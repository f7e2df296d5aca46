import { useSearchParams } from "react-router";
import { parseId } from "./ids";

/** State that lives in the query string, so that every view has a link. */
export function useUrlState() {
  const [params, setParams] = useSearchParams();

  function set(changes: Record<string, string | null>, options: { replace?: boolean } = {}) {
    // Read afresh: a debounced caller may hold the parameters of an earlier render.
    const next = new URLSearchParams(window.location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setParams(next, options);
  }

  return {
    get: (name: string) => params.get(name) || undefined,
    id: (name: string) => parseId(params.get(name) ?? undefined),
    /** The value, if it is one of the keys of `choices`. */
    oneOf<Key extends string>(name: string, choices: Record<Key, unknown>) {
      const value = params.get(name);
      return value && Object.hasOwn(choices, value) ? (value as Key) : undefined;
    },
    set,
  };
}
