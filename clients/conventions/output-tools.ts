import type { OfferedTool, Round } from "../../wires/round.ts";

const OUTPUT_NAME =
  /^(?:final_?(?:result|answer|output|response)(?:_\w+)?|(?:submit|provide|return|give)_(?:final_)?(?:answer|result|response)|structured_?output|set_model_response|attempt_completion)$/i;
/** Only a forced choice tells these from tools that do some work. */
const LIKELY_NAME = /^(?:json|answer|respond(?:_\w+)?|response|output|finish|done|submit|extract(?:-\d+)?)$/;
const LIKELY_DESCRIPTION = /\bfinal (?:answer|response|result|output)\b|\bends? (?:this|the) conversation\b/i;
const CLASS_NAME = /^[A-Z][A-Za-z\d]*[a-z][A-Za-z\d]*$/;
const VERB =
  /^(?:Get|Set|Find|Search|List|Read|Write|Create|Update|Delete|Add|Remove|Send|Run|Fetch|Look|Query|Open|Close|Edit|Check)(?![a-z])/;

/** The tools that a framework offers for the answer itself. A call of one ends the run, and no server runs it. */
export function outputTools({ tools, toolChoice }: Pick<Round, "tools" | "toolChoice">): OfferedTool[] {
  const named = tools.filter(({ name, namespace }) =>
    OUTPUT_NAME.test(name) && !namespace?.startsWith("mcp")
  );
  if (named.length > 0 || toolChoice === "auto" || toolChoice === "none") return named;
  const likely = tools.filter(({ name, description = "" }) =>
    LIKELY_NAME.test(name) || LIKELY_DESCRIPTION.test(description.slice(0, 200))
  );
  if (likely.length > 0) return likely;
  const classes = tools.filter(({ name }) => CLASS_NAME.test(name) && !VERB.test(name));
  // Where several tools are all named so, that is only the style of their names.
  return classes.length < tools.length || tools.length === 1 ? classes : [];
}
