import * as z from "zod";
import { type Random, seededRandom } from "../../base/random.ts";
import type { Tool } from "../../mcp/catalog.ts";
import { defineTool, READ_ONLY } from "../define-tool.ts";
import { SEVERITIES } from "./data.ts";

const ENTITY = z.enum(["user", "order", "bug"]);
const ROW = z.union([
  z.object({ user_id: z.string(), email: z.string(), role: z.string(), active: z.boolean() }),
  z.object({ order_id: z.string(), amount: z.number(), currency: z.string(), status: z.string() }),
  z.object({ bug_id: z.string(), title: z.string(), severity: z.enum(SEVERITIES) }),
]);

export function generateTestDataTool(): Tool {
  return defineTool({
    name: "generate_test_data",
    title: "Generate test data",
    description: "Make up users, orders or bugs for a test. The same seed always gives the same rows.",
    annotations: READ_ONLY,
    input: {
      entity: ENTITY.describe("The kind of row."),
      count: z.int().min(1).max(100).default(5).describe("How many rows, from 1 to 100."),
      seed: z.int().default(42).describe("Another seed gives other rows."),
    },
    output: z.object({ entity: ENTITY, count: z.int(), seed: z.int(), rows: z.array(ROW) }),
    run({ entity, count, seed }) {
      const random = seededRandom(`${entity}:${seed}`);
      const rows = Array.from(
        { length: count },
        (_, i) => MAKE[entity](`${pad(seed, 4)}-${pad(i + 1, 3)}`, random),
      );
      return { entity, count, seed, rows };
    },
  });
}

const MAKE: Record<z.output<typeof ENTITY>, (serial: string, random: Random) => z.output<typeof ROW>> = {
  user: (serial, random) => ({
    user_id: `u-${serial}`,
    email: `user-${serial}@example.com`,
    role: random.pick(["admin", "editor", "viewer"]),
    active: random.next() < 0.8,
  }),
  order(serial, random) {
    const currency = random.pick(["USD", "EUR", "JPY"]);
    return {
      order_id: `ord-${serial}`,
      amount: random.int(100, 50_000) / (currency === "JPY" ? 1 : 100),
      currency,
      status: random.pick(["pending", "paid", "shipped", "refunded"]),
    };
  },
  bug(serial, random) {
    const part = random.pick(["Checkout", "Sign-in", "Search", "Export", "Upload"]);
    const fault = random.pick(["times out", "shows stale data", "returns 500", "loses its input"]);
    const when = random.pick(["after a reload", "on a slow network", "in a second tab"]);
    return { bug_id: `BUG-${serial}`, title: `${part} ${fault} ${when}`, severity: random.pick(SEVERITIES) };
  },
};

function pad(value: number, digits: number): string {
  return (value < 0 ? "-" : "") + String(Math.abs(value)).padStart(digits, "0");
}
