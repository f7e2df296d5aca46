import { changesBetween, type Table, withValue } from "./document";

export type Version = { version: number; text: string; document: Table };

/** Whichever form was edited last. The server derives the other. */
export type Content = { text: string; document?: undefined } | { document: Table; text?: undefined };

export type Draft = {
  /** The version that was in force when the editing began. */
  base: Omit<Version, "text">;
  content: Content;
  /** Whether a form has rewritten a file that had comments. */
  dropsComments: boolean;
};

// A # within quotes starts no comment.
const STRINGS = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#/g;

export const hasComments = (text: string) => !!text.match(STRINGS)?.includes("#");

const baseOf = (draft: Draft | null, { version, document }: Version) => draft?.base ?? { version, document };

/** null, which is no draft, once the text is that of the version in force. */
export function editedAsText(draft: Draft | null, inForce: Version, text: string): Draft | null {
  return text === inForce.text ? null : { base: baseOf(draft, inForce), content: { text }, dropsComments: false };
}

export function editedByForm(draft: Draft | null, inForce: Version, document: Table): Draft | null {
  if (changesBetween(inForce.document, document).length === 0) return null;
  const dropsComments = draft?.content.document
    ? draft.dropsComments
    : hasComments(draft?.content.text ?? inForce.text);
  return { base: baseOf(draft, inForce), content: { document }, dropsComments };
}

/** After someone else has saved. Changes by form are repeated on their version; a file replaces it. */
export function rebased(draft: Draft, inForce: Version): Draft | null {
  if (!draft.content.document) return editedAsText(null, inForce, draft.content.text);
  const merged = changesBetween(draft.base.document, draft.content.document).reduce(
    (document, { path, after }) => withValue(document, path, after),
    inForce.document,
  );
  return editedByForm(null, inForce, merged);
}

/** The line that a refusal names, as offsets into the text. */
export function refusedLine(text: string, refusal: string) {
  const number = Number(/^The policy is refused: line (\d+):/.exec(refusal)?.[1]);
  const lines = text.split("\n");
  const line = lines[number - 1];
  if (line === undefined) return null;
  const start = lines.slice(0, number - 1).reduce((sum, each) => sum + each.length + 1, 0);
  return { number, start, end: start + line.length };
}
