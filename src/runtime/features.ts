import { builtInToolsFeature } from "../features/built-in-tools/feature.ts";
import { cacheFeature } from "../features/cache/feature.ts";
import { checkpointsFeature } from "../features/checkpoints/feature.ts";
import { codemodeFeature } from "../features/codemode/feature.ts";
import { adoptedHooksFeature, commandHooksFeature } from "../features/command-hooks/feature.ts";
import { commandsFeature } from "../features/commands/feature.ts";
import { compactionFeature } from "../features/compaction/feature.ts";
import type { Feature } from "../features/feature.ts";
import { hostFeature } from "../features/host/feature.ts";
import { instructionsFeature, systemPromptFeature } from "../features/instructions/feature.ts";
import { jobsFeature } from "../features/jobs/feature.ts";
import { lspFeature } from "../features/lsp/feature.ts";
import { mcpFeature } from "../features/mcp/feature.ts";
import { memoryFeature } from "../features/memory/feature.ts";
import { mentionsFeature } from "../features/mentions/feature.ts";
import { modulesFeature } from "../features/modules/feature.ts";
import { osSandboxFeature } from "../features/os-sandbox/feature.ts";
import { otherAgentsFeature } from "../features/other-agents/feature.ts";
import { planFeature } from "../features/plan/feature.ts";
import { policyFeature } from "../features/policy/feature.ts";
import { profileFeature } from "../features/profile/feature.ts";
import { questionsFeature } from "../features/questions/feature.ts";
import { reviewFeature } from "../features/review/feature.ts";
import { sessionTreeFeature } from "../features/session-tree/feature.ts";
import { skillsFeature } from "../features/skills/feature.ts";
import { subagentsFeature } from "../features/subagents/feature.ts";
import { tasksFeature } from "../features/tasks/feature.ts";
import { telemetryFeature } from "../features/telemetry/feature.ts";
import { terminalFeature } from "../features/terminal/feature.ts";
import { toolSelectionFeature } from "../features/tool-selection/feature.ts";
import { verifyFeature } from "../features/verify/feature.ts";
import { webFetchFeature } from "../features/web-fetch/feature.ts";
import { webSearchFeature } from "../features/web-search/feature.ts";
import { workflowFeature } from "../features/workflow/feature.ts";
import { worktreeFeature } from "../features/worktree/feature.ts";

/** Every built-in feature, in the order in which a session gets them. */
export const FEATURES: readonly Feature[] = [
  builtInToolsFeature,
  toolSelectionFeature,
  instructionsFeature,
  systemPromptFeature,
  commandsFeature,
  questionsFeature,
  planFeature,
  mentionsFeature,
  commandHooksFeature,
  adoptedHooksFeature,
  osSandboxFeature,
  worktreeFeature,
  policyFeature,
  otherAgentsFeature,
  codemodeFeature,
  cacheFeature,
  compactionFeature,
  checkpointsFeature,
  // After checkpoints, which take a snapshot before its command runs.
  verifyFeature,
  sessionTreeFeature,
  jobsFeature,
  memoryFeature,
  skillsFeature,
  tasksFeature,
  terminalFeature,
  subagentsFeature,
  workflowFeature,
  reviewFeature,
  webFetchFeature,
  webSearchFeature,
  // After command hooks, so that it checks what a formatter has left.
  lspFeature,
  mcpFeature,
  profileFeature,
  telemetryFeature,
  hostFeature,
  modulesFeature,
];
