import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useUrlState } from "@/shared/lib/use-url-state";

export type Page<Item> = { items: Item[]; total: number };
export type Paged<Item> = ReturnType<typeof usePaged<Item>>;

/** One page of a list. Its number is kept in the URL under `param`. */
export function usePaged<Item>(
  key: unknown[],
  load: (range: { limit: number; offset: number }) => Promise<Page<Item>>,
  { size = 50, param = "page", live = true } = {},
) {
  const url = useUrlState();
  const asked = Number(url.get(param));
  const page = Number.isInteger(asked) && asked > 1 && asked < 1e9 ? asked : 1;
  const query = useQuery({
    queryKey: [...key, page],
    queryFn: () => load({ limit: size, offset: (page - 1) * size }),
    placeholderData: keepPreviousData,
    ...(live ? {} : { refetchInterval: false }),
  });
  return { query, page, size, setPage: (next: number) => url.set({ [param]: next > 1 ? String(next) : null }) };
}
