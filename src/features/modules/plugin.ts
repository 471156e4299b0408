import type { Plugin, PluginApi } from "../../agent/plugin.ts";
import { errorResult, type ToolContext } from "../../agent/tool.ts";
import type { Plan } from "./management.ts";
import { MANAGEMENT_TOOLS } from "./management-tools.ts";
import { mayShowAny, recordStamp } from "./record.ts";
import type { RunningModules, RunningOptions } from "./running.ts";

/** Until a module is shown in the workspace or a tool here is called, this looks at one file and loads nothing. */
export function modules(options: RunningOptions): Plugin {
  const { services, dataDir, workspace } = options;
  const attached = new Set<PluginApi>();
  /** What was put to the user is what runs. The pipeline gives one context to every step of a call. */
  const plans = new WeakMap<ToolContext, Plan>();
  let starting: Promise<RunningModules> | undefined;
  let running: RunningModules | undefined;
  let stamp = "";

  async function start(): Promise<RunningModules> {
    starting ??= import("./running.ts").then(({ RunningModules }) => {
      running = new RunningModules(options);
      for (const api of attached) running.attach(api);
      return running;
    });
    const started = await starting;
    await started.sync();
    return started;
  }

  async function look(): Promise<void> {
    const before = stamp;
    if (!starting) stamp = recordStamp(dataDir);
    if (starting || (stamp && stamp !== before && mayShowAny(dataDir, workspace))) await start();
  }

  services.cards.addOwner(async () => (await start()).refreshCards());

  return {
    name: "modules",
    async attach(api) {
      const { session } = api;
      for (const { forDiy, ...declaration } of MANAGEMENT_TOOLS) {
        if (forDiy && session.preset !== "diy") continue;
        api.addTool<Record<string, string>>({
          ...declaration,
          deferred: !forDiy,
          get unlisted() {
            return !running?.anyShown;
          },
          async needs(input, ctx) {
            const { planCall } = await import("./management.ts");
            const plan = await planCall(declaration.name, input, { running: await start(), session, ctx });
            plans.set(ctx, plan);
            return plan.needs;
          },
          preview: async (_input, ctx) => ({ facts: plans.get(ctx)?.facts ?? [] }),
          execute: async (_input, ctx) => plans.get(ctx)?.run() ?? errorResult("The call was not judged."),
        });
      }
      attached.add(api);
      api.onDetach(() => attached.delete(api));
      running?.attach(api);
      api.hook("StepStart", look);
      // A command may have built a module that the very next call uses.
      api.hook("ToolSettled", ({ effects }) => (effects.command ? look() : undefined));
      api.addCommand({
        name: "panel",
        description: "Show the cards of this workspace's modules, or press a button",
        argumentHint: "[NAME [BUTTON]]",
        duringRun: true,
        run: async (args, signal) => (await import("./panel-command.ts")).panelCommand(session, args, signal),
      });
      if (session.preset === "diy") (await import("./diy.ts")).putAmaOnPath(api);
      await look();
    },
    dispose: () => running?.dispose(),
  };
}
