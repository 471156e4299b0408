/** Code for the script sandbox, imported as text. */
declare module "*.guest.js" {
  const source: string;
  export default source;
}

/** A built-in skill, imported as text. */
declare module "*.skill.md" {
  const text: string;
  export default text;
}

declare module "*.wasm" {
  const path: string;
  export default path;
}
