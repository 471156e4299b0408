import type { ToolDefinition } from "../../agent/tool.ts";

export type ManagementTool =
  | `modules_${"list" | "install" | "install_needs" | "update" | "uninstall"}`
  | `panels_${"show" | "hide" | "order" | "clear"}`
  | `diy_${"install" | "show" | "status"}`;

interface Declaration extends Pick<ToolDefinition, "description" | "parameters" | "permission" | "yields"> {
  name: ManagementTool;
  /** It exists only under the `diy` preset. */
  forDiy?: true;
}

const taking = (key?: string, description?: string): Declaration["parameters"] => ({
  type: "object",
  properties: key ? { [key]: { type: "string", minLength: 1, description } } : {},
  ...(key && { required: [key] }),
});

const byName = taking("name", "An installed module's name");
const byUnit = taking("unit", "The name of a module in this workspace");

export const MANAGEMENT_TOOLS: readonly Declaration[] = [
  {
    name: "modules_list",
    description: "List the installed modules: whether each is shown here, its tools, and its outside needs.",
    parameters: taking(),
    permission: "read",
  },
  {
    name: "modules_install",
    description: "Install a built module, and show it in this workspace. Give path or package.",
    parameters: {
      type: "object",
      properties: {
        path: { type: "string", minLength: 1, description: "Its folder, or a .tgz" },
        package: { type: "string", minLength: 1, description: "NAME or NAME@RANGE, in the user's npm registry" },
      },
    },
    permission: "execute",
  },
  {
    name: "modules_update",
    yields: true,
    description: "Update a module that was installed from a package.",
    parameters: byName,
    permission: "execute",
  },
  {
    name: "modules_install_needs",
    description: "Install the libraries and plugins that a module lacks.",
    parameters: byName,
    permission: "execute",
  },
  {
    name: "modules_uninstall",
    description: "Uninstall (remove) a module from this machine.",
    parameters: byName,
    permission: "execute",
  },
  {
    name: "panels_show",
    description: "Show an installed module in this workspace: its card and all its tools.",
    parameters: byName,
    permission: "execute",
  },
  {
    name: "panels_hide",
    description: "Hide a module in this workspace: its card and all its tools.",
    parameters: byName,
    permission: "execute",
  },
  {
    name: "panels_order",
    yields: true,
    description: "Reorder the cards of this workspace's panel.",
    parameters: {
      type: "object",
      properties: {
        names: {
          type: "array",
          items: { type: "string" },
          minItems: 1,
          description: "These come first. The rest follow",
        },
      },
      required: ["names"],
    },
    permission: "execute",
  },
  {
    name: "panels_clear",
    yields: true,
    description: "Hide every module in this workspace. They stay installed.",
    parameters: taking(),
    permission: "execute",
  },
  {
    name: "diy_install",
    description:
      "Install a module that was built in this workspace, and show it here. Do it once: later builds go live by themselves.",
    parameters: byUnit,
    permission: "execute",
    forDiy: true,
  },
  {
    name: "diy_show",
    description: "Show an installed module of this workspace here. It installs nothing.",
    parameters: byUnit,
    permission: "execute",
    forDiy: true,
  },
  {
    name: "diy_status",
    description:
      "Say where a module stands (built, installed, loaded, shown), its client's last error in a browser, and the next step.",
    parameters: byUnit,
    permission: "read",
    forDiy: true,
  },
];
