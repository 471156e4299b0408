import { readTextFile, statIfExists } from "../../system/files.ts";
import { isInside, realPath, resolvePath } from "../../system/paths.ts";
import { amaCommand } from "../../system/processes/executable.ts";
import type { ConversationCommand } from "./command.ts";

const DOCTOR_TIMEOUT_MS = 30_000;

export const addDirCommand: ConversationCommand = async ({ session, settings }, args) => {
  const { permissions, cwd } = session;
  if (!args) return { text: `The workspace is ${permissions.roots.join(", ")}.\nAdd a folder with: /add-dir FOLDER` };
  const folder = realPath(resolvePath(cwd, args.replace(/^@/, "").replace(/^(["'])(.*)\1$/, "$2"), settings.env));
  if (!statIfExists(folder)?.isDirectory()) throw new Error(`${folder} is not a folder.`);
  if (permissions.roots.some((root) => isInside(root, folder)))
    return { text: `${folder} is in the workspace already.` };
  const own =
    permissions.confinement &&
    [settings.dirs.config, settings.dirs.data].find((each) => each && isInside(folder, realPath(each)));
  if (own)
    throw new Error(`${folder} holds ${own}, which sandboxed commands must not write to. Add a folder further down.`);
  permissions.addRoot(folder);
  // The sessions that follow this one get it too.
  Object.assign(settings.overrides, { addedDirs: [...(settings.overrides.addedDirs ?? []), folder] });
  session.notice(`The user has added ${folder} to the workspace.`);
  return { text: `${folder} is part of the workspace, until you leave.` };
};

export const planCommand: ConversationCommand = async ({ session }, args) => {
  const { mode, planFile } = session.permissions;
  if (mode !== "plan") session.setMode("plan");
  if (args) return { prompt: args };
  const plan = mode === "plan" && planFile && readTextFile(planFile)?.trim();
  return plan
    ? { text: plan, format: "markdown" }
    : { text: "Plan mode is on: nothing is changed until you approve a plan. /mode leaves it." };
};

/** In a process of its own, since it shows what a start would find now. */
export const doctorCommand: ConversationCommand = async ({ settings, services, session }, _args, signal) => {
  const { cwd, env, overrides } = settings;
  const flags = [
    `--permission-mode=${session.permissions.mode}`,
    ...(overrides.trust === undefined ? [] : [overrides.trust ? "--trust" : "--no-trust"]),
    ...(overrides.sandbox ? ["--sandbox"] : []),
    ...(overrides.profile ? [`--profile=${overrides.profile.file}`] : []),
    ...(overrides.addedDirs ?? []).map((folder) => `--add-dir=${folder}`),
    ...(["allow", "deny"] as const).flatMap((action) =>
      (overrides.rules?.[action] ?? []).flatMap((rule) => (typeof rule === "string" ? `--${action}=${rule}` : [])),
    ),
  ];
  const argv = [...amaCommand(), "doctor", ...flags];
  const { stdout, stderr } = await services.processes.capture({ argv, cwd, env, signal, timeoutMs: DOCTOR_TIMEOUT_MS });
  return { text: (stdout + stderr).trim() || "ama doctor did not finish." };
};
