/** The starts of the manual's commands that samples.test.ts does not run, and what runs them instead. */
export const NOT_RUN_HERE: [start: string, reason: string][] = [
  ["scripts/bun run test", "It is this very run"],
  ["scripts/bun run build", "The first step of this run"],
  ["scripts/bun run release", "e2e/release.test.ts makes a release"],
  ["curl -fsSL URL/install.sh", "e2e/release.test.ts installs that release"],
  ["bun add", "check:package installs the tarball"],
  ["npm install git+", "check:package installs from a local git URL"],
  ["pip install harbor", "It needs a registry"],
  ["PYTHONPATH=integrations/harbor harbor run", "It needs containers. check:harbor runs it on local tasks"],
  ["scripts/bench/", "It installs other agents from a registry, or measures beside them"],
  ["scripts/bun run bench", "It takes minutes"],
  ["scripts/bun run eval", "It needs a real model. test/eval/ runs it with a scripted one"],
  ["ssh -N", "It needs an SSH server"],
];

export const isRunHere = (command: string) => !NOT_RUN_HERE.some(([start]) => command.startsWith(start));

/** Blocks that are nothing for a test to run, by section and language. */
export const NOT_SAMPLES: Record<string, string> = {
  "architecture.md#owners text": "A diagram",
  "architecture.md#layers text": "A diagram, which check:imports holds the source to",
  "cli.md text": "A synopsis",
  "server.md#behind-a-reverse-proxy nginx": "It needs nginx",
};
