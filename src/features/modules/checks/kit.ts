import types from "../../../../lib/module-kit.json";
import { didYouMean } from "../../../system/suggest.ts";
import { AMA_VERSION } from "../../../system/version.ts";
import { CLIENT_KIT } from "../authoring/bundler.ts";
import { CLIENT_ENTRY } from "../authoring/source-tree.ts";
import { CLIENT_SINCE, KIT } from "../kit.ts";
import { oldestAma, PACKAGE, versionProblem } from "../manifest.ts";
import { type Found, matchesIn, type Subject } from "./fault.ts";
import { importsOf } from "./imports.ts";

/** All that this ama gives a module, each with the first version that had it. */
export const MEMBERS = {
  ...KIT,
  client: Object.fromEntries(types.members.map((name) => [name, CLIENT_SINCE.later[name] ?? CLIENT_SINCE.first])),
};

interface Use {
  file: string;
  line: number;
  kind: keyof typeof MEMBERS;
  name: string;
}

/** The values in `{ a, b as c, d: e, type F }`, by their first names. */
const namesIn = (braces: string): string[] =>
  braces.split(",").flatMap((part) => (/^\s*type\s/.test(part) ? [] : (/^\s*([\w$]+)/.exec(part)?.[1] ?? [])));

function membersOf(object: string, file: string, code: string, kind: Use["kind"]): Use[] {
  const pattern = new RegExp(
    `(?<![\\w$.])${RegExp.escape(object)}\\.([${kind === "client" ? "A-Z" : ""}a-z_$][\\w$]*)`,
    "g",
  );
  return [...matchesIn(code, pattern)].map(({ match: [, name = ""], line }) => ({ file, line, kind, name }));
}

function usesOf(subject: Subject): Use[] {
  const imported = importsOf(subject).flatMap(({ file, line, specifier, clause }): Use[] => {
    if (specifier !== `${PACKAGE}/module` && specifier !== CLIENT_KIT) return [];
    const kind = specifier === CLIENT_KIT ? "client" : "imports";
    const namespace = /\*\s*as\s+([\w$]+)/.exec(clause)?.[1];
    if (namespace) return membersOf(namespace, file, subject.sources.get(file) ?? "", kind);
    const names = [
      ...(/^\s*[\w$]/.test(clause) ? ["default"] : []),
      ...namesIn(/^[^{]*\{(.*)\}/s.exec(clause)?.[1] ?? ""),
    ];
    return names.map((name) => ({ file, line, kind, name }));
  });
  // In a bundle, any library may have a function of that name.
  if (subject.isBuiltOnly) return imported;
  const mount = /\bmount\s*(?:=\s*(?:async\s*)?)?\(\s*(?:\{([^{}]*)\}|([\w$]+))/g;
  const deps = [...subject.sources].flatMap(([file, code]) =>
    [...matchesIn(code, mount)]
      .slice(0, 1)
      .flatMap(({ match: [, braces = "", object], line }): Use[] =>
        object
          ? membersOf(object, file, code, "deps")
          : namesIn(braces).map((name) => ({ file, line, kind: "deps", name })),
      ),
  );
  return [...imported, ...deps];
}

/** Whether what the module takes from ama exists in the oldest ama that it claims to run on. */
export function checkKit(subject: Subject): Found[] {
  const oldest = oldestAma(subject.json);
  const claim = (version: string): string =>
    `Set "peerDependencies": { "${PACKAGE}": ">=${version}" } in package.json.`;
  const place = { file: "package.json", line: subject.lineInPackage(["peerDependencies", PACKAGE]) };
  const tooNew = versionProblem(subject.json);
  if (tooNew) return [{ ...place, message: tooNew, fix: `Or, if it runs on this one: ${claim(AMA_VERSION)}` }];
  const faults: Found[] = oldest
    ? []
    : [{ ...place, message: "It does not say which ama it needs.", fix: claim(AMA_VERSION) }];
  const claimsNoClients = oldest !== undefined && Bun.semver.order(CLIENT_SINCE.first, oldest) > 0;
  if (claimsNoClients && subject.sources.has(CLIENT_ENTRY)) {
    const message = `Clients came with ama ${CLIENT_SINCE.first}, and the module claims ${oldest}.`;
    faults.push({ ...place, message, fix: claim(CLIENT_SINCE.first) });
  }
  for (const { file, line, kind, name } of usesOf(subject)) {
    const members = Object.keys(MEMBERS[kind]);
    const since = members.includes(name) && MEMBERS[kind][name];
    const shown =
      kind === "deps" ? `deps.${name}` : `"${name}" from ${kind === "client" ? CLIENT_KIT : `${PACKAGE}/module`}`;
    if (!since) {
      const fix =
        didYouMean(name, members).trim() || `Use one of: ${members.join(", ")}. Import a type with "import type".`;
      faults.push({ file, line, message: `${shown} does not exist.`, fix });
    } else if (oldest && Bun.semver.order(since, oldest) > 0)
      faults.push({
        file,
        line,
        message: `${shown} came with ama ${since}, and the module claims ${oldest}.`,
        fix: claim(since),
      });
  }
  return [...new Map(faults.map((fault) => [fault.message, fault])).values()];
}
