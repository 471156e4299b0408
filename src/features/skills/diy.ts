import body from "./diy.skill.md" with { type: "text" };

export const DIY_SKILL = {
  name: "module-diy",
  description: "Design, build, check and install an ama module: new tools, approvals, long tasks and a card.",
  body,
};
