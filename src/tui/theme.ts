type Env = Readonly<Record<string, string | undefined>>;

/** Bits of colour: none, 16 colours, 256, or true colour. */
export type ColorDepth = 0 | 4 | 8 | 24;
export type ThemeName = "dark" | "light" | "plain";
export type Style = (text: string) => string;

/** Each role's code among the 16 colours, which the user's terminal scheme decides. A tint has none. */
const BASIC_CODES = {
  accent: 36,
  muted: 90,
  border: 90,
  success: 32,
  warning: 33,
  error: 31,
  code: 36,
  keyword: 35,
  string: 32,
  number: 33,
  comment: 90,
  function: 34,
  type: 36,
  addedTint: undefined,
  removedTint: undefined,
} as const;

export type ColorRole = keyof typeof BASIC_CODES;
export type Palette = Readonly<Record<ColorRole, string>>;

export const THEME_PALETTES: Readonly<Record<"dark" | "light", Palette>> = {
  dark: {
    accent: "#5fc9c1",
    muted: "#8b929e",
    border: "#4b515c",
    success: "#7fc97f",
    warning: "#e5b567",
    error: "#f2777a",
    code: "#9cc4f5",
    keyword: "#c79bf0",
    string: "#a5cf87",
    number: "#efa872",
    comment: "#7d8590",
    function: "#7fb4f5",
    type: "#e5cb87",
    addedTint: "#16341f",
    removedTint: "#421c20",
  },
  light: {
    accent: "#00756e",
    muted: "#656c76",
    border: "#b4bac2",
    success: "#1a7431",
    warning: "#8f5e00",
    error: "#c4232d",
    code: "#1b56a5",
    keyword: "#7a35b8",
    string: "#2c6e1f",
    number: "#a84a00",
    comment: "#6e7781",
    function: "#1558c0",
    type: "#7d5a00",
    addedTint: "#d9f7df",
    removedTint: "#ffe0df",
  },
};

const ATTRIBUTES = {
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  inverse: [7, 27],
  strike: [9, 29],
};

export interface Theme extends Record<ColorRole | keyof typeof ATTRIBUTES, Style> {
  name: ThemeName;
  depth: ColorDepth;
}

export function detectColorDepth(env: Env = process.env): ColorDepth {
  const { NO_COLOR, FORCE_COLOR, TERM = "", COLORTERM = "" } = env;
  if (NO_COLOR) return 0;
  const forced = ([0, 4, 8, 24] as const)[Number(FORCE_COLOR || Number.NaN)];
  if (forced !== undefined) return forced;
  if (/^(?:dumb|vt\d+)$/.test(TERM)) return 0;
  if (/truecolor|24bit/i.test(COLORTERM) || /direct|kitty|ghostty|alacritty|wezterm/.test(TERM) || env.WT_SESSION)
    return 24;
  return TERM.includes("256") ? 8 : 4;
}

export type Reflow = "follows-text" | "keeps-bottom" | "none";

export interface Capabilities {
  colorDepth: ColorDepth;
  /** Undefined when the environment does not say. */
  background: "dark" | "light" | undefined;
  /**
   * What becomes of the cursor when a narrower terminal wraps its rows anew. In most it stays with its text; in xterm.js,
   * and so in VS Code, it keeps its distance from the bottom; some wrap nothing. Undefined when it has to be asked.
   */
  reflow: Reflow | undefined;
}

export function detectCapabilities(env: Env = process.env): Capabilities {
  const background = /;(\d+)$/.exec(env.COLORFGBG ?? "")?.[1];
  const followsText = /^(?:tmux|screen)|kitty|ghostty|alacritty|wezterm|foot/.test(env.TERM ?? "");
  return {
    colorDepth: detectColorDepth(env),
    background: background ? (background === "7" || background === "15" ? "light" : "dark") : undefined,
    reflow: followsText ? "follows-text" : env.TERM === "linux" ? "none" : undefined,
  };
}

const CUBE_LEVELS = [0, 95, 135, 175, 215, 255];
const BASIC_COLORS = "000 c00 0c0 cc0 00e c0c 0cc eee 777 f00 0f0 ff0 55f f0f 0ff fff".split(" ");

const rgbOf = (color: string): number[] => Bun.color(color, "[rgb]") ?? [0, 0, 0];
const distance = (a: number[], b: number[]): number => Math.hypot(...a.map((value, i) => value - (b[i] ?? 0)));
const indexOfLeast = (values: number[]): number => values.indexOf(Math.min(...values));

/** The nearest of the colours 16 to 255. */
export function rgbTo256(red: number, green: number, blue: number): number {
  const rgb = [red, green, blue];
  const steps = rgb.map((value) => indexOfLeast(CUBE_LEVELS.map((level) => Math.abs(level - value))));
  const inCube = steps.map((step) => CUBE_LEVELS[step] ?? 0);
  const grey = Math.max(0, Math.min(23, Math.round(((red + green + blue) / 3 - 8) / 10)));
  if (distance(rgb, Array(3).fill(8 + grey * 10)) < distance(rgb, inCube)) return 232 + grey;
  return 16 + steps.reduce((index, step) => index * 6 + step, 0);
}

/** The nearest of the colours 0 to 15, as xterm draws them. */
export const rgbTo16 = (red: number, green: number, blue: number): number =>
  indexOfLeast(BASIC_COLORS.map((hex) => distance([red, green, blue], rgbOf(`#${hex}`))));

/** The sequence that sets a CSS colour, as nearly as `depth` allows. */
export function colorCode(color: string, depth: ColorDepth, layer: "fg" | "bg" = "fg"): string {
  const [red = 0, green = 0, blue = 0] = rgbOf(color);
  const base = layer === "fg" ? 30 : 40;
  if (depth === 0) return "";
  if (depth === 24) return `\x1b[${base + 8};2;${red};${green};${blue}m`;
  if (depth === 8) return `\x1b[${base + 8};5;${rgbTo256(red, green, blue)}m`;
  const index = rgbTo16(red, green, blue);
  return `\x1b[${base + (index < 8 ? index : index + 52)}m`;
}

const unstyled: Style = (text) => text;

/** A style goes on after another of its kind that was nested in it has ended. */
function styleOf(open: string, closeCode: number | undefined): Style {
  const close = `\x1b[${closeCode}m`;
  return (text) => text && open + text.replaceAll(close, close + open).replaceAll("\x1b[0m", `\x1b[0m${open}`) + close;
}

/** `plain`, and any theme without colours, writes no escape sequence at all. */
export function createTheme(name: ThemeName = "dark", depth: ColorDepth = detectColorDepth()): Theme {
  const palette = name === "plain" || !depth ? undefined : THEME_PALETTES[name];
  const colors = Object.entries(BASIC_CODES).map(([role, basic]): [string, Style] => {
    const color = palette?.[role as ColorRole];
    if (!color) return [role, unstyled];
    // Tints are too faint to survive in fewer colours.
    if (!basic) return [role, depth === 24 ? styleOf(colorCode(color, depth, "bg"), 49) : unstyled];
    return [role, styleOf(depth === 4 ? `\x1b[${basic}m` : colorCode(color, depth), 39)];
  });
  const attributes = Object.entries(ATTRIBUTES).map(([attribute, [open, close]]) => [
    attribute,
    palette ? styleOf(`\x1b[${open}m`, close) : unstyled,
  ]);
  return { name, depth: palette ? depth : 0, ...Object.fromEntries([...colors, ...attributes]) };
}

export const plainTheme: Theme = Object.freeze(createTheme("plain", 0));
