/** Code for the script sandbox, imported as text. */
declare module "*.guest.js" {
  const source: string;
  export default source;
}

declare module "*.wasm" {
  const path: string;
  export default path;
}
