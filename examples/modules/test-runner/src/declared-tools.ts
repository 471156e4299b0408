// Made from package.json by "ama module sync". Do not edit.
export const DECLARED_TOOLS = {
  run: { name: "tests_run", writes: true },
  result: { name: "tests_result", writes: false },
} as const;
