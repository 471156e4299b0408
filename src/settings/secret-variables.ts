import type { Env } from "../system/paths.ts";
import { namesASecret } from "../system/secret-names.ts";
import { afterName, isDistinctive } from "../system/text.ts";

const PLAIN_PATH = /^(?:~|\.{0,2}|[A-Z]:)[/\\][\w.@ /\\-]*[/\\.][\w.@ /\\-]*$/;
const LOGIN_IN_URL = /\b\w+:\/\/([^\s:/@]*):([^\s/@]+)@/g;
const MIN_PASSWORD_LENGTH = 6;

/** The texts to redact: the values of variables that are plainly secrets, and the passwords in any that holds a URL. */
export function secretsInEnvironment(env: Env): string[] {
  return Object.entries(env).flatMap(([name, given = ""]) => {
    const value = given.trim();
    // A short secret could be any word, so it is hidden only beside what shows it to be one.
    const passwords = (value.includes("@") ? [...value.matchAll(LOGIN_IN_URL)] : []).flatMap(
      ([login, user, password = ""]) => (isDistinctive(password) ? password : password === user ? [] : login),
    );
    const isAddress = /^https?:\/\//.test(value) && !/WEBHOOK|DSN/i.test(name);
    if (!namesASecret(name) || isAddress || PLAIN_PATH.test(value)) return passwords;
    if (!isDistinctive(value))
      return value.length < MIN_PASSWORD_LENGTH || /^\d+$/.test(value) ? [] : afterName(name, value);
    const lines = value.split(/\r?\n/).filter((line) => line.length >= 40 && !line.startsWith("-----"));
    return [value, ...lines, ...passwords];
  });
}
