import type { Env } from "../system/paths.ts";
import { MIN_SECRET_LENGTH } from "../system/text.ts";

const SECRET_NAME =
  /(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY|CREDENTIALS?|(?:^|_)(?:KEY|PASS|PAT|AUTH|DSN|WEBHOOK(?:_URL)?)|_PWD)S?(?:_|\d*$)/i;
/** These say where a secret is, or something about it. */
const ABOUT_A_SECRET =
  /PUBLIC|PUBLISHABLE|^GIT_CONFIG_KEY|_(?:FILE|PATH|DIR|SOCK|ID|NAME|USER(?:NAME)?|TYPE|MODE|METHOD|PROVIDER|HOST|DOMAIN|ENDPOINT|REGION|HEADER|PREFIX|ARN|EXPIRATION|COMMAND|CMD)$/i;
const PLAIN_PATH = /^(?:~|\.{0,2}|[A-Z]:)[/\\][\w.@ /\\-]*[/\\.][\w.@ /\\-]*$/;
const LOGIN_IN_URL = /\b\w+:\/\/([^\s:/@]*):([^\s/@]+)@/g;
const MIN_PASSWORD_LENGTH = 6;

/** Whether a variable's name says that its value is a secret. */
export const namesASecret = (name: string): boolean => SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name);

/** The texts to redact: the values of variables that are plainly secrets, and the passwords in any that holds a URL. */
export function secretsInEnvironment(env: Env): string[] {
  return Object.entries(env).flatMap(([name, given = ""]) => {
    const value = given.trim();
    // A short secret could be any word, so it is hidden only beside what shows it to be one.
    const passwords = (value.includes("@") ? [...value.matchAll(LOGIN_IN_URL)] : []).flatMap(
      ([login, user, password = ""]) =>
        password.length >= MIN_SECRET_LENGTH ? password : password === user ? [] : login,
    );
    const isAddress = /^https?:\/\//.test(value) && !/WEBHOOK|DSN/i.test(name);
    if (!namesASecret(name) || isAddress || PLAIN_PATH.test(value)) return passwords;
    if (value.length < MIN_SECRET_LENGTH)
      return value.length < MIN_PASSWORD_LENGTH || /^\d+$/.test(value) ? [] : `${name}=${value}`;
    const lines = value.split(/\r?\n/).filter((line) => line.length >= 40 && !line.startsWith("-----"));
    return [value, ...lines, ...passwords];
  });
}
