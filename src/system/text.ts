const isLowSurrogate = (code: number): boolean => code >= 0xdc00 && code <= 0xdfff;

/** At most the first `length` UTF-16 units, never half a character. */
export function head(text: string, length: number): string {
  if (text.length <= length) return text;
  return text.slice(0, isLowSurrogate(text.charCodeAt(length)) ? length - 1 : length);
}

/** At most the last `length` UTF-16 units, never half a character. */
export function tail(text: string, length: number): string {
  if (text.length <= length) return text;
  const start = text.length - length;
  return text.slice(isLowSurrogate(text.charCodeAt(start)) ? start + 1 : start);
}

export function oneLine(text: string, length: number): string {
  const flat = head(text.trimStart(), length * 8)
    .replace(/\s+/g, " ")
    .trimEnd();
  return flat.length > length ? `${head(flat, length - 1)}…` : flat;
}

const ESCAPE_SEQUENCE = new RegExp(
  [
    String.raw`(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]`,
    String.raw`(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\n\x90-\x9f]*(?:\x07|\x1b\\|\x9c)`,
    String.raw`\x1b[()][0AB]`,
  ].join("|"),
  "g",
);

/** Text without its whole escape sequences. `Bun.stripANSI` would drop all that follows one that never ends. */
export const withoutEscapes = (text: string): string => text.replace(ESCAPE_SEQUENCE, "");

/** Text that cannot drive a terminal: no escape sequences, controls or direction overrides. Tabs and newlines stay. */
export function inert(text: string): string {
  return withoutEscapes(text).replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

/** As in `0.5 s`, `42 s`, `10 min` and `2.5 h`. */
export function duration(ms: number): string {
  const seconds = ms / 1000;
  if (seconds < 120) return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Number((seconds / 3600).toFixed(1))} h`;
}

/** A Markdown code block whose fence is longer than any run of backticks inside it. */
export function fenced(text: string, language = ""): string {
  const shown = inert(text).trimEnd();
  const longest = (shown.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${shown}\n${fence}`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Replaces the lone surrogates in the output of JSON.stringify, which writes no other character as `\ud…`. */
export function wellFormedJson(json: string): string {
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\(?:\\|ud[89a-f][0-9a-f]{2})/gi, (match) => (match === "\\\\" ? match : "\ufffd"));
}

/** Other values may be placeholders such as "ollama", and hiding them would garble ordinary words. */
export const isDistinctive = (secret: string): boolean =>
  secret.length >= 12 || (secret.length >= 8 && /\d/.test(secret) && /\p{L}/u.test(secret));

/** A secret that is hidden only after its variable's name. No variable can hold the NUL that joins them. */
export const afterName = (name: string, value: string): string => `${name}\0${value}`;

/** As shells, JSON and the printers of languages put it between a name and a value. */
const ASSIGNS = String.raw`(?:\\?["'])? ?(?:=>|[=:]) ?(?:\\?["'])?`;

export const REDACTED = "[redacted]";

export function redact(text: string, secrets: Iterable<string>): string {
  let result = text;
  // One may be a part of another.
  for (const secret of [...secrets].sort((a, b) => b.length - a.length)) {
    const [name = "", value] = secret.split("\0");
    if (value === undefined) {
      if (isDistinctive(secret)) result = result.replaceAll(secret, REDACTED);
    } else if (result.includes(value)) {
      const assignment = new RegExp(`(${RegExp.escape(name)}${ASSIGNS})${RegExp.escape(value)}`, "g");
      result = result.replace(assignment, `$1${REDACTED}`);
    }
  }
  return result;
}

/** JSON data with the secrets taken out of every text in it. */
export const redactData = <T>(data: T, secrets: Iterable<string>): T =>
  JSON.parse(JSON.stringify(data, (_key, value) => (typeof value === "string" ? redact(value, secrets) : value)));
