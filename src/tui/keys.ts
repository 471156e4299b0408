// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are the subject here
export const PASTE_START = "\x1b[200~";
export const PASTE_END = "\x1b[201~";

export const isPasteData = (data: string): boolean => data.startsWith(PASTE_START);

/** What was pasted, with LF for every kind of line break. */
export function unwrapPaste(data: string): string {
  const start = isPasteData(data) ? PASTE_START.length : 0;
  return data.slice(start, data.endsWith(PASTE_END) ? -PASTE_END.length : undefined).replace(/\r\n?/g, "\n");
}

export const isPrintableText = (data: string): boolean => data !== "" && !/[\x00-\x1f\x7f-\x9f]/.test(data);

const MODIFIERS = ["ctrl", "alt", "shift", "super"];
const MODIFIER_BITS = [4, 2, 1, 8];
/** Every modifier but shift. */
const SHORTCUT_BITS = 4 | 2 | 8;
const LAST_LATIN = 0x24f;

const SPELLINGS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    control: "ctrl",
    meta: "alt",
    option: "alt",
    cmd: "super",
    esc: "escape",
    return: "enter",
    del: "delete",
    pgup: "pageup",
    pgdn: "pagedown",
  }),
);

const BY_CODE: Readonly<Record<number, string>> = {
  9: "tab",
  13: "enter",
  27: "escape",
  32: "space",
  127: "backspace",
  57414: "enter",
};

const BY_LETTER: Readonly<Record<string, string>> = {
  ...{ A: "up", B: "down", C: "right", D: "left", H: "home", F: "end", M: "enter" },
  ...{ P: "f1", Q: "f2", R: "f3", S: "f4" },
};

const BY_NUMBER: Readonly<Record<number, string>> = {
  ...{ 1: "home", 2: "insert", 3: "delete", 4: "end", 5: "pageup", 6: "pagedown", 7: "home", 8: "end" },
  ...Object.fromEntries([11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24].map((number, i) => [number, `f${i + 1}`])),
};

const NAMES = new Set([BY_CODE, BY_LETTER, BY_NUMBER].flatMap((table) => Object.values(table)));

function partsOf(id: string): string[] {
  // A "+" or "-" at the end is the key itself.
  return id
    .trim()
    .toLowerCase()
    .split(/[+-](?=.)/)
    .map((part) => SPELLINGS.get(part.trim()) ?? part.trim());
}

/** The one spelling of a key: lower case, with its modifiers in the order ctrl, alt, shift, super. */
export function normalizeKeyId(id: string): string {
  const parts = partsOf(id);
  const key = parts.pop();
  return [...new Set(parts.sort((a, b) => MODIFIERS.indexOf(a) - MODIFIERS.indexOf(b))), key].join("+");
}

/** Whether `id` names a key that a terminal can report. */
export function isKeyId(id: string): boolean {
  const parts = partsOf(id);
  const key = parts.pop() ?? "";
  return (NAMES.has(key) || [...key].length === 1) && parts.every((part) => MODIFIERS.includes(part));
}

function withModifiers(key: string | undefined, parameter = "1"): string | undefined {
  const bits = Number(parameter || "1") - 1;
  return key && normalizeKeyId([...MODIFIERS.filter((_, i) => bits & (MODIFIER_BITS[i] ?? 0)), key].join("+"));
}

function keyOfCode(code: number): string | undefined {
  if (BY_CODE[code]) return BY_CODE[code];
  if (code === 0) return "ctrl+space";
  if (code < 32) return `ctrl+${String.fromCharCode(code + 64).toLowerCase()}`;
  // The private use area holds keys such as Caps Lock.
  if (code > 0x10ffff || (code >= 0xe000 && code <= 0xf8ff)) return undefined;
  const character = String.fromCodePoint(code);
  return character === character.toLowerCase() ? character : `shift+${character.toLowerCase()}`;
}

/** A key in the CSI-u or the modifyOtherKeys encoding. `base` is the same key on a US keyboard. */
function extendedKey(data: string): { code: number; shifted?: number; base?: number; modifiers?: string } | undefined {
  const { code, shifted, base, modifiers } =
    (
      /^\x1b\[(?<code>\d+)(?::(?<shifted>\d*)(?::(?<base>\d*))?)?(?:;(?<modifiers>\d*)(?::[12])?)?(?:;[\d:]*)?u$/.exec(
        data,
      ) ?? /^\x1b\[27;(?<modifiers>\d+);(?<code>\d+)~$/.exec(data)
    )?.groups ?? {};
  if (!code) return undefined;
  return { code: Number(code), shifted: Number(shifted) || undefined, base: Number(base) || undefined, modifiers };
}

/** Shortcuts are named in Latin. Dvorak and AZERTY have those letters elsewhere, but other scripts have none. */
function shortcutCode({ code, base, modifiers }: { code: number; base?: number; modifiers?: string }): number {
  const isShortcut = (Number(modifiers || "1") - 1) & SHORTCUT_BITS;
  return base && isShortcut && code > LAST_LATIN ? base : code;
}

/** The id of the key that a sequence stands for, such as `ctrl+c` or `shift+enter`. Undefined for anything else. */
export function parseKey(data: string): string | undefined {
  const first = data.codePointAt(0);
  if (first === undefined || data.length > 32) return undefined;
  if (data === String.fromCodePoint(first)) return keyOfCode(first);
  if (first !== 0x1b) return undefined;
  if (data === "\x1b[Z") return "shift+tab";
  const extended = extendedKey(data);
  if (extended) return withModifiers(keyOfCode(shortcutCode(extended)), extended.modifiers);
  const [, number, modifiers, final] = /^\x1b[[O](\d*)(?:;(\d+)(?::[12])?)?([A-Z~])$/.exec(data) ?? [];
  if (final) return withModifiers(final === "~" ? BY_NUMBER[Number(number)] : BY_LETTER[final], modifiers);
  return withModifiers(parseKey(data.slice(1)), "3");
}

export const matchesKey = (data: string, id: string): boolean => parseKey(data) === normalizeKeyId(id);

/** The text that some input types, if any. A terminal may report even a shifted letter as an extended key. */
export function typedText(data: string): string | undefined {
  if (isPrintableText(data)) return data;
  const { code = 0, shifted, modifiers = "1" } = extendedKey(data) ?? {};
  const keypad = "0123456789./*-+"[code - 57399];
  if (Number(modifiers) > 2 || code < 32 || code === 127) return undefined;
  if (keypad || !keyOfCode(code)) return keypad;
  if (modifiers === "2" && shifted && shifted > 32 && keyOfCode(shifted)) return String.fromCodePoint(shifted);
  const character = String.fromCodePoint(code);
  return modifiers === "2" ? character.toUpperCase() : character;
}
