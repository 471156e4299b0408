// ama workflow run investigate.js --args '{"question": "How does a request get authenticated?"}'
export const meta = {
  name: "investigate",
  description: "Answer a question about a codebase from several sides at once",
};

if (!args.question) throw new Error(`Give a question: --args '{"question": "..."}'`);

phase("Plan");
const plan = await agent(
  `Split this question about the repository into at most five that can be answered apart: ${args.question}`,
  {
    agent: "explore",
    schema: {
      type: "object",
      properties: { questions: { type: "array", items: { type: "string" }, maxItems: 5 } },
      required: ["questions"],
    },
  },
);

phase("Explore");
const questions = plan.result?.questions ?? [args.question];
const answers = await parallel(questions.map((question) => () => agent(question, { agent: "explore" })));
const notes = questions.map((question, i) => `## ${question}\n${answers[i]?.result ?? "(Not answered.)"}`);

phase("Answer");
const answer = await agent(
  `Answer this from the notes below, with paths and lines. Say what is unsure.\n${args.question}\n\n${notes.join("\n\n")}`,
  {
    agent: "explore",
  },
);

export default answer.result;
