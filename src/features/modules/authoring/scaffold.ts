import { readdirSync } from "node:fs";
import { join } from "node:path";
import { AmaError, EXIT } from "../../../system/errors.ts";
import { statIfExists, writeFileSafely } from "../../../system/files.ts";
import { AMA_VERSION } from "../../../system/version.ts";
import { MODULE_NAME, NAME_RULE, PACKAGE, usableManifest } from "../manifest.ts";
import { isReservedTool } from "../reserved-tools.ts";
import { DECLARED_TOOLS_FILE, declaredToolsText } from "./declared-tools.ts";
import { writeEditorTypes } from "./editor-types.ts";
import { CLIENT_ENTRY, ENTRY } from "./source-tree.ts";

const packageOf = (name: string) => ({
  name,
  version: "0.1.0",
  description: `The ${name} module.`,
  private: true,
  type: "module",
  files: ["dist"],
  peerDependencies: { [PACKAGE]: `>=${AMA_VERSION}` },
  ama: {
    version: 1,
    tools: [
      { name: `${name}_status`, key: "status", writes: false },
      { name: `${name}_note`, key: "note", writes: true },
    ],
  },
});

const hostOf = (name: string): string => `import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ModuleDeps, MountedModule } from "${PACKAGE}/module";
import { DECLARED_TOOLS } from "./declared-tools.ts";

/** Called once for each build. Keep it quick, and leave the work to the tools and the card. */
export function mount(deps: ModuleDeps): MountedModule {
  const status = () => "${name} is ready";
  const noteFile = () => join(deps.dataDir, "note.txt");
  const note = () => (existsSync(noteFile()) ? readFileSync(noteFile(), "utf8") : "");
  const change = (text: unknown) => [\`Now: \${note() || "(none)"}\`, \`After: \${text || "(none)"}\`];

  return {
    registerTools: () => [
      {
        name: DECLARED_TOOLS.status.name,
        description: "Say whether ${name} can be used.",
        parameters: { type: "object", properties: {} },
        execute: () => ({ content: status(), structured: { status: status(), note: note() } }),
      },
      {
        name: DECLARED_TOOLS.note.name,
        description: "Set the note on the ${name} card. It only previews, unless confirm is true.",
        parameters: {
          type: "object",
          properties: {
            text: { type: "string", maxLength: 200, description: "The new note. Empty clears it" },
            confirm: { type: "boolean", description: "Make the change. The user is asked" },
          },
          required: ["text"],
        },
        execute({ text, confirm }) {
          if (!confirm) return [...change(text), "Nothing has changed. To go ahead, call again with confirm: true."].join("\\n");
          writeFileSync(noteFile(), String(text));
          return text ? "The note is saved." : "The note is cleared.";
        },
      },
    ],

    needsApproval({ name, args }) {
      if (name !== DECLARED_TOOLS.note.name || !args.confirm) return { kind: "read" };
      return {
        kind: "ask",
        question: { en: "Change the note on the ${name} card?", zh: "要修改 ${name} 卡片上的便签吗？" },
        fallback: { en: "The old note is lost.", zh: "原来的便签不会保留。" },
      };
    },

    approvalDetail: ({ args }) => change(args.text),

    card: () => ({
      text: status(),
      facts: [{ label: "Note", value: note() || "(none)" }],
      buttons: note()
        ? [{ id: "clear", label: "Clear the note", tool: DECLARED_TOOLS.note.name, args: { text: "", confirm: true } }]
        : [],
    }),
  };
}
`;

const CLIENT = `import { ApprovalPlan, Button, Callout, Input, Loading, t, useCall, useQuery } from "${PACKAGE}/client";
import { useState } from "react";
import styles from "./client.module.css";
import { DECLARED_TOOLS } from "./declared-tools.ts";

/** The card in a browser. Terminals show the host's card() instead. */
export function Card() {
  const { data, error } = useQuery<{ status: string; note: string }>(DECLARED_TOOLS.status.name);
  const save = useCall(DECLARED_TOOLS.note.name);
  const [text, setText] = useState("");
  if (error) return <Callout tone="danger">{error}</Callout>;
  if (!data) return <Loading />;
  const submit = async () => {
    if (await save.run({ text, confirm: true })) setText("");
  };
  return (
    <div className="ama-stack">
      <p className="ama-faint">{data.status}</p>
      <p className={styles.note}>{data.note || t("There is no note yet.", "还没有便签。")}</p>
      <div className="ama-row">
        <Input aria-label={t("New note", "新便签")} value={text} onChange={setText} />
        <Button busy={save.busy} onClick={submit}>
          {t("Save", "保存")}
        </Button>
      </div>
    </div>
  );
}

/** The detail of an approval, from the call's arguments. */
export const approval = {
  render: ({ args }: { args: { text?: string } }) => <ApprovalPlan rows={[[t("New note", "新便签"), args.text ?? ""]]} />,
};
`;

const STYLES = `.note {
  padding: var(--ama-space-3);
  border-radius: var(--ama-radius-m);
  background: var(--ama-sunken);
  overflow-wrap: anywhere;
}
`;

const readmeOf = (name: string): string => `# ${name}

A module for ama. Its tools are declared under \`ama.tools\` in \`package.json\`, and written in \`${ENTRY}\`. Its card in the browser is \`${CLIENT_ENTRY}\`.

\`\`\`sh
ama module sync           # after a change to ama.tools
ama module check
ama module build          # once it is installed, running sessions take the new build
ama module install PATH   # once, from the project in which it is to be shown
ama module call ${name}_status
\`\`\`
`;

/** Writes a working module into a new or empty folder. */
export function scaffold(folder: string, name: string): void {
  const refuse = (message: string): AmaError => new AmaError(EXIT.usage, message);
  if (!MODULE_NAME.test(name)) throw refuse(`"${name}" cannot be a module's name, which ${NAME_RULE}.`);
  const json = packageOf(name);
  const taken = json.ama.tools.find((tool) => isReservedTool(tool.name) || tool.name.startsWith("mcp__"));
  if (taken) throw refuse(`The tool name ${taken.name} is ama's own. Choose another name for the module.`);
  const existing = statIfExists(folder);
  if (existing && (!existing.isDirectory() || readdirSync(folder).length))
    throw refuse(`${folder} exists already. Choose another name, or remove it.`);
  const files = {
    "package.json": `${JSON.stringify(json, null, 2)}\n`,
    [ENTRY]: hostOf(name),
    [CLIENT_ENTRY]: CLIENT,
    "src/client.module.css": STYLES,
    [DECLARED_TOOLS_FILE]: declaredToolsText(usableManifest(json)),
    "README.md": readmeOf(name),
    ".gitignore": "dist/\nnode_modules/\n",
  };
  for (const [path, text] of Object.entries(files)) writeFileSafely(join(folder, path), text);
  writeEditorTypes(folder);
}
