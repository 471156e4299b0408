import { didYouMean } from "../../../system/suggest.ts";
import { DECLARED_TOOLS_FILE, isSynced } from "../authoring/declared-tools.ts";
import type { ProbeReport } from "../authoring/probe.ts";
import { CLIENT_ENTRY, CLIENT_FILES, ENTRY } from "../authoring/source-tree.ts";
import { checkManifest, type Manifest } from "../manifest.ts";
import { isReservedTool } from "../reserved-tools.ts";
import { type Found, matchesInSources, type Subject } from "./fault.ts";

const SHAPES: [place: string, shape: string][] = [
  [
    "installSource",
    '{ "kind": "npm", "package", "registryEnv" }, { "kind": "git", "url" } or { "kind": "local", "env" }',
  ],
  ["plugins", '{ "name", "commands", "installSource" }'],
  ["libs", '{ "name", "registryEnv", "registryDefault", "purpose" }'],
  ["tools", '{ "name", "key", "writes" }'],
];

function malformed({ json, lineInPackage }: Subject): Found[] {
  const checked = checkManifest(json);
  return (checked.ok ? [] : checked.problems).map((message) => {
    const path = (/"([^"]+)"/.exec(message)?.[1]?.match(/[^.[\]]+/g) ?? []).map((key) =>
      /^\d+$/.test(key) ? Number(key) : key,
    );
    const [place, shape] = SHAPES.find(([key]) => path.includes(key)) ?? [];
    const fix = place
      ? `Write ${place === "installSource" ? place : `each of ${place}`} as ${shape}.`
      : "Correct it in package.json.";
    return { file: "package.json", line: lineInPackage(path), message, fix };
  });
}

function inManifest(subject: Subject, { ama: { tools, env } }: Manifest): Found[] {
  const faults: Found[] = [];
  const add = (path: (string | number)[], message: string, fix: string): void =>
    void faults.push({ file: "package.json", line: subject.lineInPackage(["ama", ...path]), message, fix });
  for (const [index, { name, key }] of tools.entries()) {
    const earlier = tools.slice(0, index);
    if (isReservedTool(name)) add(["tools", index], `${name} is the name of one of ama's own tools.`, "Rename it.");
    if (earlier.some((tool) => tool.name === name || (key && tool.key === key)))
      add(["tools", index], `The name or the key of ${name} is used twice.`, "Give each tool its own.");
    if (!key && tools.some((tool) => tool.key))
      add(["tools", index], `${name} has no key, and other tools have.`, "Give it one, and run: ama module sync");
  }
  if (env && !env.command && !env.libs?.length && !env.plugins?.length)
    add(["env"], '"ama.env" is empty.', "Declare a command, libs or plugins, or take it out.");
  if (env?.libs?.length && matchesInSources(subject, /\blibInstallCommand\s*\(/g).next().done)
    add(
      ["env", "libs"],
      "It declares libs, and never says how to install them.",
      "Where one is missing, give libInstallCommand({ need }) as it is.",
    );
  return faults;
}

function inToolNames(subject: Subject, manifest: Manifest): Found[] {
  const keyed = manifest.ama.tools.filter(({ key }) => key);
  const keys = keyed.flatMap(({ key }) => key ?? []);
  const faults: Found[] = [];
  if (!isSynced(subject.folder, manifest))
    faults.push({
      file: DECLARED_TOOLS_FILE,
      line: 1,
      message: "It does not match the tools in package.json.",
      fix: "Run: ama module sync",
    });
  for (const { match, file, line } of matchesInSources(subject, /\bDECLARED_TOOLS\.([\w$]+)|(["'`])([\w-]+)\2/g)) {
    const [, key, , literal] = match;
    const spelt = keyed.find(({ name }) => name === literal);
    if (key && !keys.includes(key)) {
      const fix = didYouMean(key, keys).trim() || "Add the tool to package.json, and run: ama module sync";
      faults.push({ file, line, message: `No tool in package.json has the key "${key}".`, fix });
    } else if (spelt && file !== DECLARED_TOOLS_FILE)
      faults.push({
        file,
        line,
        message: `The tool name "${literal}" is spelt out.`,
        fix: `Write DECLARED_TOOLS.${spelt.key}.name.`,
      });
  }
  return faults;
}

function whenRun(subject: Subject, { failure, breaches }: ProbeReport): Found[] {
  const near = (word: string): Pick<Found, "file" | "line"> => {
    const places = [word, "mount"].flatMap((each) => [...matchesInSources(subject, new RegExp(`\\b${each}\\b`, "g"))]);
    const { file = ENTRY, line = 1 } = places[0] ?? {};
    return { file, line };
  };
  if (!failure) return breaches.map(({ message, fix, near: word }) => ({ ...near(word), message, fix }));
  const place = failure.place ?? near(/registerTools|be registered/.test(failure.message) ? "registerTools" : "mount");
  const fix =
    "Have mount(deps) return { registerTools } at once, and leave slow or fallible work to the tools and the card.";
  return [{ ...place, message: `It does not load: ${failure.message}`, fix }];
}

function undrawnTasks(subject: Subject): Found[] {
  const file = [CLIENT_ENTRY, `dist/${CLIENT_FILES.client}`].find((each) => subject.sources.has(each));
  if (!file || !matchesInSources(subject, /\buseLongTask\d*\s*\(|(?:<|\()(?:\w+\.)?LongTaskRow/g).next().done)
    return [];
  const message = "It has long tasks, and its client draws none, so nobody in a browser could see or stop them.";
  return [{ file, line: 1, message, fix: "Draw each of useLongTask().runs with LongTaskRow." }];
}

/** The manifest, and whether the code keeps to it. `report` is absent when the code could not be run. */
export function checkContracts(subject: Subject, report: ProbeReport | undefined): Found[] {
  const { manifest } = subject;
  if (!manifest) return malformed(subject);
  return [
    ...inManifest(subject, manifest),
    ...(subject.isBuiltOnly ? [] : inToolNames(subject, manifest)),
    ...(report?.hasLongTasks ? undrawnTasks(subject) : []),
    ...(report ? whenRun(subject, report) : []),
  ];
}
