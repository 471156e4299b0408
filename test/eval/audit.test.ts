import { expect, test } from "bun:test";
import { disagreements } from "../../scripts/eval/audit.ts";

const completed = { stopReason: "completed" };
const failed = { stopReason: "error", error: "No.", errorKind: "refused" };
const limited = { stopReason: "max-turns", error: "Enough.", errorKind: "limit" };

const audit = (code: number, result?: object, end?: object, timedOut = false) =>
  disagreements(
    { code, timedOut, stdout: result ? `${JSON.stringify({ type: "result", ...result })}\n` : "" },
    `{"type": "session"}\n${end ? `${JSON.stringify({ type: "end", ...end })}\n` : ""}`,
  );

test("an exit code, a result and a log that agree are no fault", () => {
  expect(audit(0, completed, completed)).toEqual([]);
  expect(audit(1, failed, failed)).toEqual([]);
  expect(audit(8, limited, limited)).toEqual([]);
  expect(audit(7, completed, { ...completed, unanswered: true })).toEqual([]);
});

test("each way to disagree is one", () => {
  expect(audit(137, completed, completed, true)).toEqual(["it did not end by itself"]);
  expect(audit(0, undefined, completed)).toEqual(["it printed no result, and exited with 0"]);
  expect(audit(0, completed)).toEqual(["the log has no end entry"]);
  expect(audit(0, failed, failed)).toEqual(['it exited with 0 after "error"']);
  expect(audit(0, completed, failed)).toContain("the result and the log differ in stopReason");
  expect(audit(1, { stopReason: "error" }, { stopReason: "error" })).toEqual(['"error" came with no error']);
});
