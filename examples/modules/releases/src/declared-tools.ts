// Made from package.json by "ama module sync". Do not edit.
export const DECLARED_TOOLS = {
  status: { name: "releases_status", writes: false },
  tag: { name: "releases_tag", writes: true },
} as const;
