import { namesASecret } from "../../system/secret-names.ts";
import { REDACTED } from "../../system/text.ts";
import type { ServerConfig } from "./config.ts";

/** Whether a variable or a header is hidden in results. It errs on the side of hiding. */
export const mayNameASecret = (name: string): boolean =>
  /auth|key|token|secret|passw|credential|cookie|(?:^|_)(?:pat|pass|pwd)$/i.test(name);

/** A setting such as KEY_FILE or AUTH_URL names a place, which results may well mention. */
export const isSecretValue = (value: string): boolean => !/^(?:~?\/[\w.-]+\/|\.\.?\/|https?:\/\/[^@?]*$)/i.test(value);

const SCHEME_WORD = /^(?:bearer|basic|token) +/i;
const PASSWORD_IN_URL = /:\/\/[^\s:/@]*:([^\s/]+)@/g;
/** As in `--token=x`, `?key=x`, `Password=x;` and `"key": "x"`, and a header given as an argument. */
const ASSIGNMENT =
  /(?:^|[\s?&;,{"'])(?:--?)?([a-z][\w.-]*)(?:=|"?: *(?!\/\/))["']?(?:(?:bearer|basic|token) +)?(?=([^\s&;"']{1,4096}))/gi;
const KNOWN_FORM = /\b(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AIza)[\w-]{20,}/g;

const SWITCH = /^(?:true|false|yes|no|on|off|none|[01]|oauth2?|basic|bearer)$/i;

function isSecret(name: string, value: string): boolean {
  const isAmount = /^\d+$/.test(value) && !/(?:TOKEN|KEY|SECRET|PASS(?:WORD)?|PWD)$/.test(name);
  if (isAmount || SWITCH.test(value) || !isSecretValue(value)) return false;
  return namesASecret(name) || /AUTHORIZATION$|^COOKIE$/.test(name);
}

export interface Secret {
  /** What a variable for it could be called. */
  name: string;
  value: string;
}

const asVariable = (name: string): string =>
  name
    .replace(/^-+/, "")
    .replace(/(?<=[a-z])(?=[A-Z])|\W/g, "_")
    .toUpperCase();

/** What looks like a secret in an entry, by its form or by the name that it stands under. */
export function findSecrets(config: ServerConfig): Secret[] {
  const { command = "", args = [], env = {}, headers = {}, url = "", oauth } = config;
  const texts = [command, url, ...args, ...Object.values(env), ...Object.values(headers)];
  const matches = (pattern: RegExp): RegExpExecArray[] => texts.flatMap((text) => [...text.matchAll(pattern)]);
  const afterFlags = args.flatMap((flag, at) =>
    /^--?(?!-|no-)[\w-]+$/.test(flag) && !args[at + 1]?.startsWith("-") ? [[flag, args[at + 1]]] : [],
  );
  const named = [
    ...Object.entries(env),
    ...Object.entries(headers),
    ...afterFlags,
    ...matches(ASSIGNMENT).map(([, name, value]) => [name, value]),
  ].map(([name = "", value = ""]) => ({ name: asVariable(name), value: value.replace(SCHEME_WORD, "").trim() }));
  return [
    ...named.filter(({ name, value }) => isSecret(name, value)),
    ...matches(PASSWORD_IN_URL).map(([, value = ""]) => ({ name: "PASSWORD", value })),
    ...matches(KNOWN_FORM).map(([value]) => ({ name: "TOKEN", value })),
    { name: "CLIENT_SECRET", value: oauth?.clientSecret ?? "" },
    { name: "PRIVATE_KEY", value: oauth?.privateKey ?? "" },
  ].filter(({ value }) => value);
}

/** Whether a value is written out, and not only the name of a variable. */
export const isLiteral = ({ value }: Secret): boolean => !/^\$(?:[A-Za-z_]\w*|\{(?:env:)?\w+(?::-)?\})$/.test(value);

/** The texts of an entry that must stay out of results, logs and errors. A short password is known by its address. */
export const secretsIn = (config: ServerConfig): string[] => [
  ...Object.entries({ ...config.env, ...config.headers }).flatMap(([name, value]) =>
    mayNameASecret(name) && isSecretValue(value) ? value.replace(SCHEME_WORD, "").trim() : [],
  ),
  ...findSecrets(config).map(({ value }) => value),
  ...(JSON.stringify(config).match(/\b\w+:\/\/[^\s:/@"]*:[^\s/"]+@/g) ?? []),
];

/** What is run or contacted, without what may be a key. */
export function targetOf(config: ServerConfig): string {
  const { command, args = [], url = "" } = config;
  const target = command ? [command, ...args].join(" ") : url.replace(/(?<=\/\/)[^/]*@/, "").replace(/\?.*/s, "?…");
  return findSecrets({ command, args, url })
    .filter(isLiteral)
    .sort((a, b) => b.value.length - a.value.length)
    .reduce(
      (text, { value }) => text.replace(new RegExp(`(?<!\\w)${RegExp.escape(value)}(?!\\w)`, "g"), REDACTED),
      target,
    );
}
