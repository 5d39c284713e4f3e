import * as z from "zod";
import type { Catalog } from "../mcp/catalog.ts";
import { defineTool, READ_ONLY } from "./define-tool.ts";

const PLACES = [
  { code: "13101", name: "Chiyoda", prefecture: "Tokyo", station: { name: "Tokyo", line: "JR" } },
  { code: "14109", name: "Yokohama", prefecture: "Kanagawa", station: { name: "Yokohama", line: "JR" } },
  { code: "12207", name: "Matsudo", prefecture: "Chiba", station: { name: "Matsudo", line: "JR Joban" } },
];

const municipalityCode = z.string().describe(
  'A five-digit code from find_municipalities, as a string: "13101".',
);

/** Three tools over a few fixed rows of mock data. They never use the network. */
export function realEstateCatalog(): Catalog {
  return {
    tools: [
      defineTool({
        name: "find_municipalities",
        title: "Find municipalities",
        description:
          "Find Japanese municipalities (市区町村) by name or prefecture, and get their codes. Mock data.",
        annotations: READ_ONLY,
        input: {
          query: z.string().describe("Part of a municipality's or prefecture's name, in Latin letters."),
        },
        output: z.array(z.object({ code: z.string(), name: z.string(), prefecture: z.string() })),
        run({ query }) {
          const wanted = query.trim().toLowerCase();
          const fits = (text: string): boolean => wanted !== "" && text.toLowerCase().includes(wanted);
          return PLACES.filter((place) => fits(place.name) || fits(place.prefecture))
            .map(({ code, name, prefecture }) => ({ code, name, prefecture }));
        },
      }),
      defineTool({
        name: "find_transaction_prices",
        title: "Find transaction prices",
        description: "Find real-estate transaction prices (価格) in a municipality for one year. Mock data.",
        annotations: READ_ONLY,
        input: {
          municipality_code: municipalityCode,
          year: z.int().describe("The year of the transactions."),
        },
        output: z.array(z.object({
          municipality_code: z.string(),
          year: z.int(),
          price_yen: z.int(),
          property_type: z.string(),
          source: z.string(),
        })),
        run: ({ municipality_code, year }) =>
          PLACES.filter((place) => place.code === municipality_code).map(() => (
            { municipality_code, year, price_yen: 52_000_000, property_type: "condominium", source: "mock" }
          )),
      }),
      defineTool({
        name: "find_stations",
        title: "Find stations",
        description: "Find railway stations (駅) in a municipality, with their lines. Mock data.",
        annotations: READ_ONLY,
        input: { municipality_code: municipalityCode },
        output: z.array(z.object({ name: z.string(), line: z.string() })),
        run: ({ municipality_code }) =>
          PLACES.filter((place) => place.code === municipality_code).map((place) => place.station),
      }),
    ],
  };
}
