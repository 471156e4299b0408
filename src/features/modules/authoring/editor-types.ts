import { existsSync } from "node:fs";
import { join } from "node:path";
import kit from "../../../../lib/module-kit.json";
import { writeFileSafely } from "../../../system/files.ts";
import { PACKAGE } from "../manifest.ts";

export const TYPES_FOLDER = ".ama-types";

/** Enough for an editor until the real types are installed, which then take over. */
const REACT = `export type ReactNode = any;
export type ComponentProps<_Tag> = { onClick?(event: any): unknown; [attribute: string]: any };
export const Fragment: (props: { children?: ReactNode }) => ReactNode;
export function useState<T>(initial: T | (() => T)): [T, (next: T | ((before: T) => T)) => void];
export function useState<T>(): [T | undefined, (next: T | undefined) => void];
export function useEffect(effect: () => unknown, dependencies?: readonly unknown[]): void;
export function useMemo<T>(make: () => T, dependencies: readonly unknown[]): T;
export function useCallback<T>(callback: T, dependencies: readonly unknown[]): T;
export function useRef<T>(initial: T | null): { current: T | null };
export function useId(): string;
export namespace JSX {
  type Element = any;
  interface ElementChildrenAttribute { children: unknown }
  interface IntrinsicAttributes { key?: string | number }
  interface IntrinsicElements { [tag: string]: { onSubmit?(event: any): unknown } & ComponentProps<string> }
}
`;

const AMBIENT = `declare module "node:*";
declare module "*.module.css" {
  const classes: Readonly<Record<string, string>>;
  export default classes;
}
`;

const TSCONFIG = {
  compilerOptions: {
    strict: true,
    noEmit: true,
    target: "esnext",
    module: "preserve",
    moduleResolution: "bundler",
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    jsx: "react-jsx",
    paths: {
      "@/*": ["./src/*"],
      [`${PACKAGE}/*`]: [`./${TYPES_FOLDER}/*.d.ts`],
      react: ["./node_modules/@types/react", `./${TYPES_FOLDER}/react.d.ts`],
      "react/jsx-runtime": ["./node_modules/@types/react/jsx-runtime.d.ts", `./${TYPES_FOLDER}/react.d.ts`],
    },
  },
  include: ["src", `${TYPES_FOLDER}/ambient.d.ts`],
};

/** Writes this ama's types beside the source, so that an editor needs no package. A tsconfig.json that is there stays. */
export function writeEditorTypes(folder: string): void {
  const files = { module: kit.module, client: kit.client, react: REACT, ambient: AMBIENT };
  for (const [name, text] of Object.entries(files)) writeFileSafely(join(folder, TYPES_FOLDER, `${name}.d.ts`), text);
  writeFileSafely(join(folder, TYPES_FOLDER, ".gitignore"), "*\n");
  const config = join(folder, "tsconfig.json");
  if (!existsSync(config)) writeFileSafely(config, `${JSON.stringify(TSCONFIG, null, 2)}\n`);
}
