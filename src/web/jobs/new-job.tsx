import type { ReactNode } from "react";
import { Page } from "../frame/page.tsx";
import { t } from "../kit/index.ts";
import { go, to } from "../link/routes.ts";
import { useServer } from "../link/server.ts";
import { type JobFields, JobForm } from "./job-form.tsx";

export function NewJob(): ReactNode {
  const { act } = useServer();
  const start = async (fields: JobFields): Promise<void> =>
    go(to.job((await act("start", fields)).sessionId), { replace: true });
  return (
    <Page title={t("New job", "新建任务")} back={to.jobs} width="narrow">
      <JobForm savedAs="new-job" submitLabel={t("Start the job", "开始任务")} onSubmit={start} />
    </Page>
  );
}
