import { expect, test } from "vitest";
import type { Checklist } from "./api";
import { differences } from "./differences";
import { nextSteps } from "./steps";
import { lookOf } from "./wording";

const checklist = (more: object = {}) =>
  ({
    system: { environment: "production" },
    ready: true,
    digest: "a",
    policy_version: 1,
    submission: null,
    signoff: null,
    hosts: [],
    items: [],
    benchmarks: [],
    waivers: [],
    ...more,
  }) as unknown as Checklist;

const submission = { digest: "a", submitter_id: 1, decision: null };
const approver = (id: number) => ({ id, isOperator: true, isApprover: true });

test("only another approver is offered the signature, and only of what was submitted", () => {
  const steps = (more: object, reader = approver(2)) => nextSteps(checklist({ submission, ...more }), reader).steps;
  expect(steps({})).toEqual(["sign", "reject"]);
  expect(steps({}, approver(1))).toEqual([]);
  expect(steps({}, { ...approver(2), isApprover: false })).toEqual([]);
  expect(steps({ digest: "b" })).toEqual(["submit", "reject"]);
  expect(steps({ ready: false })).toEqual(["reject"]);
  expect(steps({ judging_owed: true })).toEqual(["reject"]);
});

test("a signed checklist is submitted again only once it differs or is revoked", () => {
  const steps = (signoff: object) => nextSteps(checklist({ signoff }), approver(1)).steps;
  expect(steps({ digest: "a", revocation: null })).toEqual([]);
  expect(steps({ digest: "b", revocation: null })).toEqual(["submit"]);
  expect(steps({ digest: "a", revocation: {} })).toEqual(["submit"]);
});

test("a signed system is green only while nothing blocks", () => {
  expect([lookOf("signed", 0, []).tone, lookOf("signed", 1, []).tone]).toEqual(["ok", "warning"]);
});

test("differences name what came, went and changed", () => {
  const before = checklist({ hosts: [{ id: 1, name: "db1" }] });
  const now = checklist({ hosts: [{ id: 2, name: "db2" }], policy_version: 2 });
  expect(differences(before, now)).toEqual(["Policy: version 1 → version 2", "Gone: Host: db1", "New: Host: db2"]);
});

test("a submission that can no longer be signed does not await a signature", () => {
  expect(lookOf("submitted", 0, []).label).toBe("Awaiting signature");
  expect(lookOf("submitted", 0, ["db1 has left the system"]).label).toBe("Submitted, but changed since");
});
