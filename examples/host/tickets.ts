// A host adapter that gives the agent a ticket tracker: ama --profile examples/host/profile.json
import { HOST_API_VERSION, type HostAdapter, type HostApi } from "ama-agent/host";

const TICKETS = new Map([["T-1", "The README does not say how to run the tests."]]);

export const hostApi = HOST_API_VERSION;

export function create(api: HostApi): HostAdapter {
  api.tools.register<{ id: string }>({
    name: "ticket_get",
    description: "Get a ticket by its id, such as T-1.",
    parameters: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
    permission: "read",
    execute({ id }) {
      api.ui.setStatus("ticket", id);
      return { content: TICKETS.get(id) ?? `There is no ticket ${id}.`, isError: !TICKETS.has(id) };
    },
  });
  api.events.on("agent_settled", () => api.ui.setStatus("ticket"));
  return { id: "tickets" };
}
