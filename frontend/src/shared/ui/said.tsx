import { Time } from "./time";

type Props = { by: string | null; at: string | null; comment?: string | null };

/** Who did something and when, with their own words. */
export function Said({ by, at, comment }: Props) {
  return (
    <>
      {by}, <Time at={at} />
      {comment && (
        <>
          : <q style={{ whiteSpace: "pre-wrap" }}>{comment}</q>
        </>
      )}
    </>
  );
}
