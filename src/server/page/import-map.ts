/** What a module's client may import, each with the file that hands it the page's own instance. */
export const SHARED = {
  react: "shared/react.js",
  "react/jsx-runtime": "shared/jsx-runtime.js",
  "ama-agent/client": "shared/client.js",
};

export const IMPORT_MAP = JSON.stringify({
  imports: Object.fromEntries(Object.entries(SHARED).map(([name, file]) => [name, `./${file}`])),
});
