// ama workflow run best-of.js --args '{"task": "Make the parser twice as fast"}' --permission-mode full-auto
export const meta = {
  name: "best-of",
  description: "Try a task several ways, each on its own branch, and pick the best",
};

if (!args.task) throw new Error(`Give a task: --args '{"task": "..."}'`);
const approaches = args.approaches ?? ["the smallest change that works", "the clearest design", "the most robust one"];

phase("Attempt");
const attempts = await parallel(
  approaches.map(
    (approach) => () =>
      agent(`${args.task}\nAim for ${approach}. Run the tests, and say how they ended.`, {
        label: approach,
        worktree: true,
      }),
  ),
);
const made = attempts.filter((attempt) => attempt?.diagnostics.branch);
if (!made.length) throw new Error("No attempt changed anything.");
const branches = made.map(({ diagnostics }) => diagnostics.branch);

phase("Judge");
const reports = made.map(({ result }, i) => `## ${branches[i]}\n${result}`).join("\n\n");
const judged = await agent(
  `These branches each attempt: ${args.task}\nCompare their diffs with HEAD, and pick one. Change nothing.\n\n${reports}`,
  {
    schema: {
      type: "object",
      properties: { branch: { enum: branches }, reason: { type: "string" } },
      required: ["branch", "reason"],
    },
  },
);

export default { ...judged.result, branches };
