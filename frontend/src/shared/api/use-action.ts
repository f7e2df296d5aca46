import { useMutation, useQueryClient } from "@tanstack/react-query";
import { hurry } from "./refresh";

/** A change on the server. Whatever is on the page is read again afterwards. */
export function useAction<Result, Input = void>(run: (input: Input) => Promise<Result>) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: run,
    onSuccess: () => {
      hurry();
      void client.invalidateQueries();
    },
  });
}
