import { MODE_MEANINGS, PERMISSION_MODES, type PermissionMode } from "../../protocol/modes.ts";
import { t } from "../kit/index.ts";

const WORDS: Record<PermissionMode, [name: string, zhName: string, zhMeaning: string]> = {
  plan: ["Plan", "计划", "只读取和规划，不做任何更改"],
  default: ["Ask first", "先询问", "编辑文件和运行命令前先询问"],
  "auto-edit": ["Auto-edit", "自动编辑", "可自由编辑工作区，运行命令前先询问"],
  "full-auto": ["Full auto", "全自动", "仅对危险命令询问"],
  "dont-ask": ["Don’t ask", "不询问", "需要询问的操作一律拒绝"],
  bypass: ["Bypass", "跳过审批", "从不询问，危险命令也不例外"],
};

export const modeOptions = (): [PermissionMode, string][] =>
  PERMISSION_MODES.map((mode) => [mode, t(WORDS[mode][0], WORDS[mode][1])]);

export const modeMeaning = (mode: PermissionMode): string => t(MODE_MEANINGS[mode], WORDS[mode][2]);
