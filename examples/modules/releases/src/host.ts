import type { ModuleDeps, MountedModule } from "ama-agent/module";
import { DECLARED_TOOLS } from "./declared-tools.ts";
import { type Standing, VERSION } from "./versions.ts";

const MAX_SUBJECTS = 50;

export function mount(deps: ModuleDeps): MountedModule {
  async function git(cwd: string, args: string[], input?: string): Promise<string> {
    const { exitCode, stdout, stderr } = await deps.run(["git", ...args], { cwd, input, timeoutMs: 20_000 });
    if (exitCode !== 0) throw new Error(stderr.trim() || `git ${args[0]} failed.`);
    return stdout.trim();
  }

  async function standingIn(cwd: string): Promise<Standing> {
    const commit = await git(cwd, ["rev-parse", "--short", "--verify", "HEAD"]);
    const tags = await git(cwd, ["tag", "--merged", "HEAD", "--sort=-version:refname"]);
    const last = tags.split("\n").find((tag) => new RegExp(VERSION).test(tag));
    const range = last ? `refs/tags/${last}..HEAD` : "HEAD";
    const [subjects, count, changes] = await Promise.all([
      git(cwd, ["log", `--max-count=${MAX_SUBJECTS}`, "--format=%s", range, "--"]),
      git(cwd, ["rev-list", "--count", range, "--"]),
      git(cwd, ["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"]),
    ]);
    return {
      last,
      commit,
      subjects: subjects ? subjects.split("\n") : [],
      count: Number(count),
      hasUncommitted: changes !== "",
    };
  }

  const since = ({ last, count }: Standing) => ({
    en: `${count} ${count === 1 ? "commit" : "commits"} since ${last ?? "the start"}`,
    zh: `自 ${last ?? "最初"} 以来有 ${count} 个提交`,
  });

  async function planOf(cwd: string, version: string) {
    if (await git(cwd, ["tag", "--list", version])) throw new Error(`The tag ${version} exists already.`);
    const standing = await standingIn(cwd);
    return [
      { en: `Tag ${standing.commit} as ${version}`, zh: `将 ${standing.commit} 标记为 ${version}` },
      since(standing),
      ...(standing.hasUncommitted ? [{ en: "Uncommitted changes are left out", zh: "不包含未提交的更改" }] : []),
      { en: "Nothing is pushed", zh: "不会推送" },
    ];
  }

  return {
    registerTools: () => [
      {
        name: DECLARED_TOOLS.status.name,
        description: `Get the last release's tag, and the commits since (the latest ${MAX_SUBJECTS}).`,
        async execute(_args, { cwd }) {
          const standing = await standingIn(cwd);
          return {
            content: [since(standing).en, ...standing.subjects.map((each) => `- ${each}`)].join("\n"),
            structured: standing,
          };
        },
      },
      {
        name: DECLARED_TOOLS.tag.name,
        description: "Tag HEAD as a release, with notes. It only previews, unless confirm is true. It does not push.",
        parameters: {
          type: "object",
          properties: {
            version: { type: "string", pattern: VERSION, description: "As in v1.4.0" },
            notes: { type: "string", minLength: 1, maxLength: 20_000, description: "The tag's message" },
            confirm: { type: "boolean", description: "Make the tag. The user is asked" },
          },
          required: ["version", "notes"],
        },
        async execute({ version, notes, confirm }, { cwd }) {
          const plan = await planOf(cwd, String(version));
          if (!confirm) return [...plan.map(({ en }) => en), "To go ahead, call again with confirm: true."].join("\n");
          await git(cwd, ["tag", "--annotate", "--cleanup=whitespace", "--file=-", String(version)], String(notes));
          return `Tagged ${version}. To publish it: git push origin ${version}`;
        },
      },
    ],

    needsApproval({ name, args }) {
      if (name !== DECLARED_TOOLS.tag.name || !args.confirm) return { kind: "read" };
      return {
        kind: "ask",
        question: { en: "Tag this release?", zh: "要为此版本打标签吗？" },
        fallback: { en: "A git tag is made.", zh: "将创建一个 git 标签。" },
      };
    },

    approvalDetail: ({ cwd, args }) =>
      planOf(cwd, String(args.version)).catch((error: Error) => ({ blocked: error.message })),

    async card() {
      const title = { en: "Releases", zh: "发布" };
      try {
        const standing = await standingIn(deps.workspace);
        const table = {
          columns: [{ en: "Not yet released", zh: "尚未发布" }],
          rows: standing.subjects.map((each) => [each]),
        };
        return { title, text: since(standing), table };
      } catch (error) {
        return {
          title,
          error: String(error),
          fix: { en: "It needs a git repository with a commit.", zh: "需要一个已有提交的 git 仓库。" },
        };
      }
    },
  };
}
