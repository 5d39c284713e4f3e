import type { OfferedTool } from "../../wires/round.ts";
import { cite, type Finding } from "../finding.ts";
import type { TrackedCall } from "./tracked-call.ts";

/** A call with no namespace is in this one. */
const DEFAULT_NAMESPACE = "functions";

/** The tool whose namespace and name were joined to make this name. */
export function fusedFrom(name: string, tools: OfferedTool[]): OfferedTool | undefined {
  return tools.find(({ namespace, name: own }) =>
    namespace && name.startsWith(namespace) &&
    name.slice(namespace.length).replace(/^[_.:/-]+/, "") === own.replace(`${namespace}__`, "")
  );
}

/** A client finds a tool by its namespace and its name, so a call needs both, apart. */
export function lostNamespace(tracked: TrackedCall): Finding | undefined {
  const { step, call, offered, listed, sent, ran, next, places } = tracked;
  if (call.namespace || call.written || call.through) return;
  const fused = offered ? undefined : fusedFrom(call.name, step.tools);
  const tool = fused ?? offered ??
    step.tools.find(({ name, namespace }) => name === `${namespace}__${call.name}`);
  if (!tool?.namespace || (!fused && tool.namespace === DEFAULT_NAMESPACE)) return;
  // The decoder takes off a namespace that repeats the name, so the call may well have had it.
  if (!fused && tool.namespace === call.name) return;
  const how = fused ? `joined to its name, as ${cite(call.name)}` : "left out";
  return {
    id: "CALL_NAMESPACE_LOST",
    detail: `${tool.name} was offered in the namespace ${
      cite(tool.namespace)
    }, and the call has the namespace ${how}.`,
    places,
    call,
    coped: sent !== undefined || ran || (!fused && !listed && !next),
  };
}
