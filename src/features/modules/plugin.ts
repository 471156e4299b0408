import type { Plugin, PluginApi } from "../../agent/plugin.ts";
import { errorResult, type ToolContext } from "../../agent/tool.ts";
import type { RunningModules, RunningOptions } from "./live/running.ts";
import { localeOf } from "./locale.ts";
import type { ManagementInput, Plan } from "./management.ts";
import { MANAGEMENT_TOOLS } from "./management-tools.ts";
import { recordStamp, shownBuilds } from "./record.ts";
import { Sleepers } from "./sleepers.ts";

/** Until a module has to be mounted or a tool here is called, this looks at two files and loads nothing. */
export function modules(options: RunningOptions): Plugin {
  const { services, dataDir, workspace } = options;
  const attached = new Set<PluginApi>();
  /** What was put to the user is what runs. The pipeline gives one context to every step of a call. */
  const plans = new WeakMap<ToolContext, Plan>();
  let starting: Promise<RunningModules> | undefined;
  let running: RunningModules | undefined;
  const sleepers = new Sleepers({
    dataDir,
    workspace,
    locale: localeOf(services.env),
    wake: async (name) => (await start([name])).slot(name)?.problem,
  });
  const firstStamp = recordStamp(dataDir);
  const shownAtFirst = firstStamp ? shownBuilds(dataDir, workspace) : [];
  if (shownAtFirst?.length) sleepers.recall(shownAtFirst);
  let stamp = shownAtFirst?.every(({ name }) => sleepers.has(name)) ? firstStamp : undefined;

  async function start(wake?: string[] | "all"): Promise<RunningModules> {
    starting ??= import("./live/running.ts").then(({ RunningModules }) => {
      running = new RunningModules(options, sleepers, firstStamp);
      for (const api of attached) running.attach(api);
      return running;
    });
    const started = await starting;
    await started.sync(wake);
    return started;
  }

  async function look(): Promise<void> {
    const before = stamp;
    if (!starting) stamp = recordStamp(dataDir);
    const hasWork = (): boolean => sleepers.any || shownBuilds(dataDir, workspace)?.length !== 0;
    if (starting || (stamp !== before && hasWork())) await start();
  }

  services.cards.addOwner(async () => (await start("all")).refreshCards());

  return {
    name: "modules",
    async attach(api) {
      const { session } = api;
      for (const { forDiy, ...declaration } of MANAGEMENT_TOOLS) {
        if (forDiy && session.preset !== "diy") continue;
        api.addTool<ManagementInput>({
          ...declaration,
          deferred: !forDiy,
          get unlisted() {
            return !running?.anyShown && !sleepers.any;
          },
          async needs(input, ctx) {
            const { planCall } = await import("./management.ts");
            const plan = await planCall(declaration.name, input, { running: await start("all"), session, ctx });
            plans.set(ctx, plan);
            return plan.needs;
          },
          preview: async (_input, ctx) => ({ facts: (await plans.get(ctx)?.facts?.()) ?? [] }),
          execute: async (_input, ctx) => plans.get(ctx)?.run() ?? errorResult("The call was not judged."),
        });
      }
      attached.add(api);
      api.onDetach(() => attached.delete(api));
      running?.attach(api);
      const clashing = sleepers.attach(api);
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
      await (clashing.length ? start(clashing) : look());
    },
    dispose: () => running?.dispose(),
  };
}
