import { type ReactNode, useState } from "react";
import { Page } from "../frame/page.tsx";
import { Checkbox, t } from "../kit/index.ts";
import { go, to } from "../link/routes.ts";
import { useServer } from "../link/server.ts";
import { type JobFields, JobForm } from "./job-form.tsx";

export function NewJob(): ReactNode {
  const { act } = useServer();
  const [isDiy, setDiy] = useState(false);
  const start = async (fields: JobFields): Promise<void> =>
    go(to.job((await act("start", { ...fields, flags: isDiy ? ["--tools-preset=diy"] : [] })).sessionId), {
      replace: true,
    });
  return (
    <Page title={t("New job", "新建任务")} back={to.jobs} width="narrow">
      <JobForm savedAs="new-job" submitLabel={t("Start the job", "开始任务")} onSubmit={start}>
        <Checkbox
          label={t("Let it build modules", "允许构建模块")}
          hint={t(
            "It can make live cards and tools for this folder, and installs their code without asking.",
            "它可以为此文件夹制作实时卡片和工具，并且安装其代码时不再询问。",
          )}
          value={isDiy}
          onChange={setDiy}
        />
      </JobForm>
    </Page>
  );
}
