import * as z from "zod/mini";
import { isCommandTaken, type Plugin, type PluginApi, type SlashCommand } from "../../agent/plugin.ts";
import { stateSlot } from "../../agent/stored-state.ts";
import { toolCallsOf } from "../../model/messages.ts";
import { commandName, renderAvailableSkills, type SkillDefinition, type SkillRegistry, skillText } from "./skill.ts";
import { fillArguments, type PromptTemplate } from "./template.ts";
import { createSkillTool } from "./tool.ts";

const LOADED = stateSlot("ama.skills", () => z.array(z.string()));

export interface SkillsOptions {
  registry: SkillRegistry;
  templates?: readonly PromptTemplate[];
  /** Said once, when a session starts. */
  warnings?: readonly string[];
}

function templateCommand({ name, description, argumentHint, body }: PromptTemplate): SlashCommand {
  const run = async (typed: string): Promise<{ prompt: string }> => {
    const args = typed.trim();
    const { text, used } = fillArguments(body, args, true);
    return { prompt: used || !args ? text : `${text}\n\n${args}` };
  };
  return { name, description, argumentHint, duringRun: true, run };
}

function skillCommand(skill: SkillDefinition): SlashCommand {
  // A skill's own scripts are full of $1 and $@.
  const run = async (typed: string): Promise<{ prompt: string }> => {
    const args = typed.trim();
    const { text, used } = fillArguments(skill.body, args, false);
    return {
      prompt: `Follow the ${skill.name} skill${used || !args ? "." : `: ${args}`}\n\n${skillText(skill, text)}`,
    };
  };
  return {
    name: commandName(skill.name),
    description: skill.description,
    argumentHint: skill.argumentHint,
    duringRun: true,
    run,
  };
}

function addCommands(api: PluginApi, commands: SlashCommand[]): void {
  const { session } = api;
  for (const command of commands) {
    if (isCommandTaken(session, command.name))
      session.warnOnce(`/${command.name} is taken, so a skill or template of that name has no command.`);
    else api.addCommand(command);
  }
}

/** Lists skills in the system prompt, loads one when it is asked for, and makes skills and templates `/name` commands. */
export function skills({ registry, templates = [], warnings = [] }: SkillsOptions): Plugin {
  return {
    name: "skills",
    attach(api) {
      const { session } = api;
      const tool = createSkillTool(registry);
      const isOffered = (): boolean => registry.list().some((skill) => !skill.disableModelInvocation);
      if (!session.tools.get(tool.name)) api.addTool(tool);
      api.addGate(({ name }) => (name === tool.name && !isOffered() ? { reason: "There are no skills." } : undefined));
      api.addInstructions({
        section: "skills",
        text: () =>
          "tool" in session.tools.resolve(tool.name, true) ? renderAvailableSkills(registry.list()) : undefined,
      });
      api.addReadableDirs(() => registry.list().flatMap(({ directory }) => directory ?? []));

      api.hook("SessionCompacting", (payload) => {
        const calls = session.messages.flatMap(toolCallsOf).filter(({ name }) => name === tool.name);
        const earlier = session.state.get(LOADED) ?? [];
        const loaded = [
          ...new Set([...earlier, ...calls.flatMap(({ input }) => registry.get(String(input.name))?.name ?? [])]),
        ];
        if (loaded.length > earlier.length) session.state.set(LOADED, loaded);
        const reminder = `Skills that you had loaded, to load again if they still apply: ${loaded.join(", ")}`;
        return loaded.length ? { ...payload, context: [...payload.context, reminder] } : undefined;
      });
      if (session.depth) return;
      // By then every other plugin has added its commands, which keep their names.
      api.on("session_start", () => {
        for (const warning of warnings) session.warnOnce(warning);
        const invocable = registry.list().filter((skill) => skill.userInvocable !== false);
        addCommands(api, [...templates.map(templateCommand), ...invocable.map(skillCommand)]);
      });
    },
  };
}
