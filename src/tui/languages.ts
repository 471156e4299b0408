export interface Language {
  keywords: string;
  /** What starts a comment that runs to the end of the line. */
  comment?: string;
  /** Comments and strings that may span lines. */
  spans?: [open: string, close: string, role: "comment" | "string"][];
  /** The characters that delimit a string within a line. */
  quotes?: string;
  ignoreCase?: boolean;
  /** Whether a capitalised word is a type. */
  types?: boolean;
  /** The source of a pattern for what else stands out: keys, tags, variables. */
  special?: string;
}

const C_COMMENT: NonNullable<Language["spans"]>[number] = ["/*", "*/", "comment"];
const TRIPLE_QUOTE: typeof C_COMMENT = ['"""', '"""', "string"];
const BACKTICK: typeof C_COMMENT = ["`", "`", "string"];
const CONTROL = "if else for while do switch case default break continue return true false";
const OBJECTS = `${CONTROL} class new this super null try catch finally throw import public private protected static`;

const likeC = (keywords: string, more?: Partial<Language>): Language => ({
  keywords,
  comment: "//",
  spans: [C_COMMENT],
  quotes: `"'`,
  types: true,
  ...more,
});

const script = (keywords: string, more?: Partial<Language>): Language => ({
  keywords,
  comment: "#",
  quotes: `"'`,
  ...more,
});

/** By the names that fences and file extensions give them. */
const LANGUAGES: [names: string, language: Language][] = [
  [
    "js jsx mjs cjs javascript ts tsx mts cts typescript",
    likeC(
      `${OBJECTS} const let var function async await yield export from as of in typeof instanceof extends implements
      interface type enum readonly undefined void delete declare namespace satisfies keyof abstract override`,
      { spans: [C_COMMENT, BACKTICK] },
    ),
  ],
  [
    "py pyi python python3",
    script(
      `def class if elif else for while in is not and or return yield import from as with try except finally raise pass
      break continue lambda async await global nonlocal assert del match case None True False self`,
      { spans: [TRIPLE_QUOTE, ["'''", "'''", "string"]], types: true, special: "@[\\w.]+" },
    ),
  ],
  [
    "rs rust",
    likeC(
      `${CONTROL} fn let mut const static struct enum impl trait pub use mod crate self match loop in as ref move where
      async await dyn type unsafe extern super`,
      { quotes: '"', special: "\\b\\w+!|#!?\\[[^\\]]*\\]|'(?:\\\\.|[^'\\\\])'" },
    ),
  ],
  [
    "go golang",
    likeC(`${CONTROL} func var const type struct interface map chan package import go defer select range nil`, {
      spans: [C_COMMENT, BACKTICK],
    }),
  ],
  [
    "c h cc cpp cxx hpp c++ objc zig",
    likeC(
      `${OBJECTS} int char long short float double void bool unsigned signed const struct union enum typedef sizeof
      extern inline goto auto template typename namespace using virtual constexpr nullptr delete NULL`,
      { special: "^\\s*#\\s*\\w+" },
    ),
  ],
  [
    "java kt kts kotlin scala cs csharp c# swift dart groovy gradle",
    likeC(
      `${OBJECTS} int long float double void boolean bool string final abstract interface enum extends implements package
      namespace using var val let fun func def override async await struct record object when guard in is as throws nil`,
      { spans: [C_COMMENT, TRIPLE_QUOTE], special: "@\\w+" },
    ),
  ],
  ["php", likeC(`${OBJECTS} function fn echo use namespace foreach as extends const match`, { special: "\\$\\w+" })],
  [
    "rb ruby ex exs elixir",
    script(
      `def defp defmodule class module if elsif else unless case when while do end begin rescue ensure return yield
      require self nil true false and or not in then fn`,
      { types: true, special: "[@:][A-Za-z_]\\w*" },
    ),
  ],
  [
    "sh bash zsh shell console fish make makefile mk",
    script("if then elif else fi for while until do done case esac in function return export local set exit source", {
      special: "\\$\\{[^}]*\\}|\\$[\\w@#?*]+",
    }),
  ],
  ["dockerfile docker", script("FROM AS RUN CMD COPY ADD ENV ARG WORKDIR EXPOSE ENTRYPOINT USER VOLUME LABEL")],
  [
    "lua",
    script("function local if then elseif else end for while do repeat until return in and or not nil true false", {
      comment: "--",
    }),
  ],
  [
    "sql psql mysql sqlite",
    likeC(
      `select from where and or not in is null as on join left right inner outer group by order having limit offset insert
      into values update set delete create alter drop table index view primary foreign key references unique default
      distinct union all case when then else end with exists between like asc desc begin commit returning`,
      { comment: "--", ignoreCase: true, types: false },
    ),
  ],
  ["json jsonc json5 jsonl", likeC("true false null", { types: false, special: '"[^"]*"(?=\\s*:)' })],
  ["yaml yml", script("true false null", { special: "(?<![\\w./-])[\\w./-]+(?=:(?:\\s|$))" })],
  ["toml ini conf env properties", script("true false", { special: "^\\s*(?:\\[.*\\]|[\\w.-]+(?=\\s*=))" })],
  [
    "css scss less",
    likeC("important", { comment: undefined, types: false, special: "(?<![\\w-])[\\w-]+(?=: )|@\\w+" }),
  ],
  [
    "html htm xml svg vue svelte",
    { keywords: "", quotes: '"', spans: [["<!--", "-->", "comment"]], special: "</?[\\w:-]+|/?>" },
  ],
];

/** The language of a fence's name or a file's path. */
export function languageOf(nameOrPath: string): Language | undefined {
  const name =
    nameOrPath
      .toLowerCase()
      .split(/[./\\]/)
      .pop() ?? "";
  return LANGUAGES.find(([names]) => names.split(" ").includes(name))?.[1];
}
