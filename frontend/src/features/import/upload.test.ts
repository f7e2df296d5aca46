import { expect, test } from "vitest";
import { sizeRefusal } from "./upload";

const limits = { max_bytes: 1_000_000, max_files: 2 };
const file = (size: number) => ({ size }) as File;

test("the limit counts a file as base64 and a paste as JSON", () => {
  expect(sizeRefusal({ text: "", files: [file(700_000)] }, limits)).toBeNull();
  expect(sizeRefusal({ text: "", files: [file(760_000)] }, limits)).toContain("too large");
  expect(sizeRefusal({ text: "\n".repeat(600_000), files: [] }, limits)).toContain("too large");
  expect(sizeRefusal({ text: "", files: [1, 1, 1].map(file) }, limits)).toContain("2 files");
});
