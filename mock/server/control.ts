import { dataFile } from "../../base/data-file.ts";
import { formatPath } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import type { State } from "../../store/store.ts";
import type { ScriptedReply } from "../model/script-schema.ts";
import { checkFile } from "./check-file.ts";
import { isOAuthFault } from "./faults/kinds.ts";
import type { PlantedFault } from "./faults/schema.ts";
import type { LiveMock } from "./live.ts";
import { Overrides, type OverrideSection } from "./overrides.ts";
import type { AddedRule } from "./rules/answerer.ts";
import { checkRules } from "./rules/check.ts";
import { Scenario } from "./rules/scenario.ts";
import type { Rule } from "./rules/schema.ts";

/** What a test may change in a running lab, scope by scope. */
export class Control {
  readonly #overrides: {
    rules: Overrides<AddedRule>;
    faults: Overrides<PlantedFault>;
    model: Overrides<ScriptedReply>;
  };

  /** A lab without mock files opens an empty mock when `live` is first called. */
  constructor(
    private readonly state: State,
    private readonly live: () => Promise<LiveMock>,
    private readonly hasOAuth = false,
  ) {
    this.#overrides = {
      rules: new Overrides(state, "rules"),
      faults: new Overrides(state, "faults"),
      model: new Overrides(state, "model"),
    };
  }

  scenario(scope: string): Scenario {
    return new Scenario(this.state, scope);
  }

  /** In the order in which they are tried. */
  async list(section: OverrideSection, scope: string): Promise<object[]> {
    const added = await this.#overrides[section].list(scope);
    return [...added.map((entry) => ({ ...entry, after: undefined })), ...(await this.live()).mock[section]];
  }

  /** Checks the entries as those of a mock file, and adds all or none. */
  async add(
    section: OverrideSection,
    scope: string,
    entries: unknown[],
  ): Promise<{ ids: string[]; warnings: string[] }> {
    const body = dataFile({ [section]: entries }, () => "the body");
    const { rules = [], faults = [], model = [] } = checkFile(body, () => {});
    if (section === "model") {
      // A script may name any tool, since the agent has others than the lab's.
      return { ids: (await this.#overrides.model.add(scope, model)).map(({ id }) => id), warnings: [] };
    }
    for (const [index, { fault }] of faults.entries()) {
      if (this.hasOAuth || !isOAuthFault(fault)) continue;
      throw body.error([], `faults[${index}] is ${fault}, which needs a lab that was started with --oauth.`);
    }
    const { mock, catalog } = await this.live();
    const planted = [...mock.faults, ...await this.#overrides.faults.list(scope), ...faults];
    const tools = [
      ...planted.flatMap((fault) => fault.add ?? []),
      ...catalog.tools.map((tool) => tool.definition),
    ];
    const schemas = new Map(tools.map(({ name, inputSchema }) => [name, inputSchema]));
    for (const [index, { tool }] of [...rules, ...faults].entries()) {
      if (tool === undefined || schemas.has(tool)) continue;
      const hint = didYouMean(tool, schemas.keys());
      throw body.error([], `${section}[${index}].tool is ${quote(tool)}: there is no such tool.${hint}`);
    }
    const others = [...mock.rules, ...await this.#overrides.rules.list(scope)];
    const warnings = [...checkRules(rules, schemas, others)]
      .map(({ path, message }) => `${formatPath(["rules", ...path])}: ${message}`);
    const added = section === "faults"
      ? await this.#overrides.faults.add(scope, faults)
      : await this.#overrides.rules.add(scope, await this.#countingFromNow(rules, scope));
    return { ids: added.map(({ id }) => id), warnings };
  }

  remove(section: OverrideSection, scope: string, id?: string): Promise<number> {
    return this.#overrides[section].remove(scope, id);
  }

  #countingFromNow(rules: Rule[], scope: string): Promise<AddedRule[]> {
    const scenario = this.scenario(scope);
    return Promise.all(rules.map(async (rule) => ({ ...rule, after: await scenario.calls(rule.tool) })));
  }
}
