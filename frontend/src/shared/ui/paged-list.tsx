import { Button, Group } from "@mantine/core";
import type { ReactNode } from "react";
import type { Paged } from "@/shared/api/use-paged";
import { Loaded } from "./loaded";
import { Hint } from "./page";

type Props<Item> = { list: Paged<Item>; empty: ReactNode; children: (items: Item[]) => ReactNode };

export function PagedList<Item>({ list: { query, page, size, setPage }, empty, children }: Props<Item>) {
  function turnTo(number: number) {
    setPage(number);
    // The worst rows of the new page are at its top.
    window.scrollTo(0, 0);
  }

  return (
    <Loaded query={query}>
      {({ items, total }) => {
        if (total === 0) return empty;
        const last = Math.ceil(total / size);
        const first = (page - 1) * size + 1;
        return (
          <>
            {children(items)}
            {(last > 1 || page > 1) && (
              <Group justify="end" gap="xs">
                <Hint>{items.length ? `${first}–${first + items.length - 1} of ${total}` : "This page is empty."}</Hint>
                <Button
                  variant="default"
                  size="xs"
                  disabled={page === 1}
                  onClick={() => turnTo(Math.min(page - 1, last))}
                >
                  Previous
                </Button>
                <Button variant="default" size="xs" disabled={page >= last} onClick={() => turnTo(page + 1)}>
                  Next
                </Button>
              </Group>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
