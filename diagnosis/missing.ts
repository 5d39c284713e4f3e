import { toolOf, type TrackedCall } from "./checks/tracked-call.ts";
import type { Stage } from "./diagnosis.ts";
import { listOf } from "./finding.ts";
import { usedHostedTool } from "./turns/hosted.ts";
import { lacksBody } from "./turns/timed-row.ts";
import type { Turn } from "./turns/turn.ts";

type Gap = [detail: string, fix: string];

const BOTH = "Capture both wires: toolcall-lab tap --mcp URL --model URL --log FILE.";
const ADD_MODEL = `${BOTH} Set the client's base URL for the model to the tap.`;
const ADD_MCP =
  `${BOTH} Point the client's MCP server at the tap, or start a stdio server through tap --stdio.`;

/** What the capture lacks, where `stage` is the first that it cannot judge. */
export function missingFrom(turn: Turn, stage: Stage, trackedCalls: TrackedCall[]): Gap {
  const { steps, servers } = turn;
  if (steps.length === 0) {
    return ["Nothing failed in what was captured, and no request to the model goes with it.", ADD_MODEL];
  }
  if (stage === "offer") return withoutTools(turn);
  if (stage === "dispatch") {
    const unseen = trackedCalls.filter(({ sent, listed }) => !sent && !listed).map(toolOf);
    const tool = listOf([...new Set(unseen)]) || "a tool";
    const why = servers.some(({ listing }) => listing?.tools)
      ? "is in no captured listing"
      : "would run on an MCP wire that was not captured";
    return [`The model made a sound call to ${tool}, which ${why}.`, ADD_MCP];
  }
  if (steps.at(-1)!.exchange.pending) {
    return ["The model had not yet answered when the capture ended.", "Run why again when it has."];
  }
  return withoutText(turn, stage, trackedCalls);
}

function withoutTools({ steps }: Turn): Gap {
  if (steps[0]!.exchange.round.toolsUnseen) {
    return [
      "The provider holds the request's tools, as in a stored prompt, and the model called none.",
      "Check the stored tools at the provider, or send them in the request.",
    ];
  }
  const none = steps.some(({ exchange }) => usedHostedTool(exchange.round))
    ? "only the provider's own"
    : "no";
  return [
    `The request to the model has ${none} tools, and no MCP traffic goes with it. The server may not be selected, or the client may block its address.`,
    `Turn the server on for this chat. If it is on: ${ADD_MCP}`,
  ];
}

function withoutText({ steps }: Turn, stage: Stage, trackedCalls: TrackedCall[]): Gap {
  const exchanges = steps.map(({ exchange }) => exchange);
  const lacks = `The capture does not hold the text that ${stage} is judged by`;
  const bare = [...exchanges, ...trackedCalls.flatMap(({ sent }) => sent ?? [])].filter(lacksBody)
    .map(({ place }) => place.position).sort((a, b) => a - b);
  if (bare.length > 0) {
    return [
      `${lacks}: the reply's body was not saved whole in ${bare.length > 1 ? "rows" : "row"} ${
        listOf(bare.map(String))
      }.`,
      "Capture whole bodies, with tap or by saving the HAR with its content.",
    ];
  }
  if (stage === "deliver" && exchanges.some(({ row }) => row.user_text_omitted)) {
    return [
      `${lacks}: the result went back in a user's message, whose text was omitted.`,
      "Capture without --omit-user-text.",
    ];
  }
  if (stage === "deliver") {
    return [
      `${lacks}: the call's result, or the request that takes it to the model.`,
      "Keep capturing both wires until the client shows its answer.",
    ];
  }
  return [
    `${lacks}: no answer of the model follows row ${exchanges.at(-1)!.place.position}.`,
    "Keep capturing until the client shows its answer.",
  ];
}
