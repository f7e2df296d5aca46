import type { Schemas } from "@/shared/api/types";
import { formatBytes } from "@/shared/lib/format";

type Encoded = Schemas["ArchiveOut"]["files"];
export type Upload = {
  text: string;
  files: File[];
  fromArchive?: Encoded;
  hostname: string;
  landscape: string;
  zone: string;
};
export type Limits = Pick<Schemas["CommandsOut"], "max_bytes" | "max_files" | "max_archive_bytes">;

// Room for the keys and the names around each part of the request.
const BYTES_PER_PART = 1024;

/** An archive is sent once and by itself, since a support bundle is far larger than the outputs in it. */
export const isArchive = ({ name }: File) => /\.(zip|tar|t?[gx]z|t?bz2?|gpg)$/i.test(name);

/** Why the server would refuse it for its size. The limit is on the request, where base64 adds a third to a file. */
export function sizeRefusal({ text, files: all }: Pick<Upload, "text" | "files">, limits: Limits) {
  const [archive, second] = all.filter(isArchive);
  if (second) return `${second.name} is a second archive. Import one host at a time.`;
  if (archive && archive.size > limits.max_archive_bytes)
    return `${archive.name} is too large to send: the limit for an archive is ${formatBytes(limits.max_archive_bytes)}.`;
  const files = all.filter((file) => file !== archive);
  if (files.length > limits.max_files)
    return `A capture may hold ${limits.max_files} files, and this has ${files.length}.`;
  const pasted = new Blob([JSON.stringify(text)]).size + BYTES_PER_PART;
  const bytes = files.reduce((sum, file) => sum + Math.ceil(file.size / 3) * 4 + BYTES_PER_PART, pasted);
  if (bytes <= limits.max_bytes) return null;
  const most = `${formatBytes(limits.max_bytes)} of text, or ${formatBytes(limits.max_bytes * 0.75)} of files`;
  return `This is too large to send: the limit is ${most}. Send only the output of the commands.`;
}

export async function bodyOf({ text, files: all, fromArchive = [], hostname, landscape, zone }: Upload) {
  const files = all.filter((file) => !isArchive(file));
  return {
    text,
    files: await Promise.all(files.map(async (file) => ({ name: file.name, content_base64: await base64Of(file) }))),
    from_archive: fromArchive,
    hostname: hostname.trim() || null,
    landscape: landscape.trim() || null,
    zone,
  };
}

const base64Of = (file: File) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(";base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} could not be read. If it is a folder, add the files in it.`));
    reader.readAsDataURL(file);
  });
