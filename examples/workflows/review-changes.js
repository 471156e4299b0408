// ama workflow run review-changes.js --args '{"base": "main"}'
export const meta = { name: "review-changes", description: "Review each changed file, then check each finding" };

const base = args.base ?? "HEAD";
const listOf = (name, items) => ({
  type: "object",
  properties: { [name]: { type: "array", items } },
  required: [name],
});
const finding = {
  type: "object",
  properties: { line: { type: "integer" }, problem: { type: "string" } },
  required: ["line", "problem"],
};
const verdict = {
  type: "object",
  properties: { real: { type: "boolean" }, reason: { type: "string" } },
  required: ["real", "reason"],
};

phase("List");
const listed = await agent(
  `List the source files that differ from the git revision ${base}. Leave out deleted and generated ones.`,
  {
    schema: listOf("files", { type: "string" }),
  },
);
if (!listed.result) throw new Error(`The changed files could not be listed: ${listed.diagnostics.error}`);
const { files } = listed.result;

phase("Review");
const reviews = await parallel(
  files.map(
    (file) => () =>
      agent(
        `Review how ${file} differs from the git revision ${base}. Report faults, not matters of style. Change nothing.`,
        {
          label: file,
          schema: listOf("findings", finding),
        },
      ),
  ),
);
const findings = files.flatMap((file, i) => (reviews[i]?.result?.findings ?? []).map((found) => ({ file, ...found })));

phase("Verify");
const verdicts = await parallel(
  findings.map(
    ({ file, line, problem }) =>
      () =>
        agent(`A reviewer says of ${file}:${line}: ${problem}\nRead the code, and try to show that this is wrong.`, {
          agent: "explore",
          label: `${file}:${line}`,
          schema: verdict,
        }),
  ),
);

export default {
  // A finding that could not be checked is kept.
  findings: findings.filter((_, i) => verdicts[i]?.result?.real !== false),
  notReviewed: files.filter((_, i) => !reviews[i]?.result),
};
