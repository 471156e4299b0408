const STAR = Symbol("*");
const ONE = Symbol("?");

/** Whether `text` fits a pattern in which `*` is any text, `?` is one character, and a backslash makes either plain. */
export function matchesWildcard(pattern: string, text: string): boolean {
  if (!/[*?\\]/.test(pattern)) return pattern === text;
  const tokens = (pattern.match(/\\[*?\\]|./gsu) ?? []).map((token) =>
    token === "*" ? STAR : token === "?" ? ONE : token.replace(/^\\(?=.)/, ""),
  );
  // Only the last star is ever revisited, so no pattern takes exponential time, as a regular expression could.
  let [token, at, star, starAt] = [0, 0, -1, 0];
  while (at < text.length) {
    const wanted = tokens[token];
    if (wanted === STAR) {
      if (token === tokens.length - 1) return true;
      [star, starAt] = [token++, at];
    } else if (wanted === ONE || (wanted !== undefined && text.startsWith(wanted, at))) {
      at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1;
      token++;
    } else if (star < 0) return false;
    else [token, at] = [star + 1, ++starAt];
  }
  return tokens.slice(token).every((rest) => rest === STAR);
}

export const escapeWildcard = (text: string): string => text.replace(/[*?\\]/g, "\\$&");

/** To a path glob, plain brackets are a group. To people, `app/(shop)/**` names a folder. `@(a|b)` and `(a|b)` stay. */
export const withPlainParentheses = (glob: string): string =>
  glob.replace(/(?<![\\@!+*?])\(([^|()\\]*)\)/g, "\\($1\\)");
