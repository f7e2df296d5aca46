import type { Path, Table } from "./document";
import type { Scope } from "./scopes";

export type FormProps = {
  document: Table;
  readOnly: boolean;
  /** By its path from the top of the file. `undefined` removes the value. */
  set: (path: Path, value: unknown) => void;
};

export type ScopedFormProps = FormProps & { scope: Scope; parents: Scope[] };
