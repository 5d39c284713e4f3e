import { type Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { plural, printable } from "../../base/text.ts";
import { failureIn } from "../../experiments/retest/failure.ts";
import { type Plan, planFor, type Retest, retest } from "../../experiments/retest/retest.ts";
import type { Endpoint } from "../../experiments/retest/send.ts";
import { translate } from "../../experiments/retest/translate.ts";
import { nameIn } from "../../wires/client/model.ts";
import { baseUrl } from "../../wires/client/url.ts";
import type { Wire } from "../../wires/wire.ts";
import type { Diagnosed } from "../../diagnosis/diagnoser.ts";
import type { Diagnosis } from "../../diagnosis/diagnosis.ts";
import { wholeNumber } from "../command.ts";
import { addModelFlags, type ModelFlags, readKey, readModelFlags } from "../model-flags.ts";

export interface RetestFlags extends ModelFlags {
  retest?: boolean;
  repeats: number;
  expectTool?: string;
}

export interface Retested {
  diagnosis: Diagnosis;
  retest?: Retest;
}

/** Requests cost money, and a trace can hold thousands of broken turns. */
const MAX_TURNS = 20;
/** Turns wait, in order, until the requests can be counted. */
const MAX_HELD = 10_000;
const DEFAULT_REPEATS = 5;
const MAX_REPEATS = 1000;
const OWN_HELP: Record<string, string> = {
  "model": "the endpoint for --retest",
  "api": "the API that it speaks (default: that of the captured request)",
  "model-name": "the model (default: the one in the captured request)",
};

export function addRetestFlags(command: Command): Command {
  command.option("--retest", "send each failing request to --model again, with one change at a time")
    .option(
      "--repeats <n>",
      "how often --retest sends each request",
      wholeNumber(1, MAX_REPEATS),
      DEFAULT_REPEATS,
    );
  addModelFlags(command);
  for (const option of command.options) option.description = OWN_HELP[option.name()] ?? option.description;
  return command;
}

export function openRetester(command: Command, flags: RetestFlags): Retester | undefined {
  if (flags.retest) return new Retester(flags);
  const stray = command.options.find((option) =>
    /^--(?:model|api|repeats|timeout)/.test(option.long ?? "") &&
    command.getOptionValueSource(option.attributeName()) === "cli"
  );
  if (stray) throw new UserError(`${stray.long} needs --retest.`);
}

/** Adds a retest to each broken turn. */
class Retester {
  readonly #endpoint: Endpoint;
  /** Absent where each request goes out on its own API. */
  readonly #wire?: Wire;
  #planned = 0;
  #judged = 0;
  #lastError?: string;

  constructor(private readonly flags: RetestFlags) {
    const { name, url, wire } = readModelFlags(flags);
    if (flags.api !== undefined) this.#wire = wire;
    this.#endpoint = {
      url: flags.model!,
      name: name ?? nameIn(url, wire!),
      timeoutMs: flags.timeout * 1000,
      // Each provider's variable is read only for a request on its own wire.
      keyFor: (wire) => readKey(flags.apiKeyEnv, wire),
    };
  }

  async *over(turns: AsyncIterable<Diagnosed>): AsyncGenerator<Retested> {
    const held: [Diagnosis, (Plan | string)?][] = [];
    for await (const diagnosed of turns) {
      const { diagnosis } = diagnosed;
      held.push(diagnosis.verdict === "ANTIPATTERN" ? [diagnosis, await this.#plan(diagnosed)] : [diagnosis]);
      if (held.length === MAX_HELD) yield* this.#run(held.splice(0));
    }
    yield* this.#run(held);
    if (this.#planned === 0) console.error("No turn can be retested, so no request was sent.");
  }

  /** For after the verdicts are printed, which a dead endpoint must not cost. */
  checkAnswered(): void {
    if (this.#judged === 0 && this.#lastError) {
      throw new UserError(`Nothing could be retested. ${this.#lastError}`);
    }
  }

  async #plan(diagnosed: Diagnosed): Promise<Plan | string> {
    const captured = await failureIn(diagnosed, this.flags.expectTool);
    const failure = this.#wire && typeof captured === "object"
      ? await translate(captured, this.#wire)
      : captured;
    if (typeof failure === "string") return failure;
    if (this.#planned === MAX_TURNS) {
      return `At most ${MAX_TURNS} turns are retested. Choose this one with --chat.`;
    }
    this.#planned++;
    return planFor(failure, this.flags.repeats);
  }

  async *#run(held: [Diagnosis, (Plan | string)?][]): AsyncGenerator<Retested> {
    this.#announce(held.flatMap(([, plan]) => typeof plan === "object" ? [plan] : []));
    for (const [diagnosis, plan] of held) {
      const result = typeof plan === "string"
        ? { skipped: plan }
        : plan && await retest(plan, this.#endpoint);
      if (result && "baseline" in result) {
        this.#judged += result.baseline.passed + result.baseline.failed;
        this.#lastError = result.baseline.error;
      }
      yield { diagnosis, retest: result };
    }
  }

  #announce(plans: Plan[]): void {
    if (plans.length === 0) return;
    const requests = plural(plans.reduce((sum, plan) => sum + plan.requests, 0), "request");
    const { origin } = baseUrl(this.#endpoint.url);
    console.error(
      printable(`Retesting ${plural(plans.length, "turn")}: up to ${requests} to ${origin}. No tool is run.`),
    );
    if (this.flags.repeats < DEFAULT_REPEATS) {
      console.error(`With fewer than ${DEFAULT_REPEATS} repeats, most hypotheses will stay undecided.`);
    }
  }
}
