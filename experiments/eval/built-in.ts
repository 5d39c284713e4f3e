import { type DataFile, dataFile } from "../../base/data-file.ts";

function calls(id: string, prompt: string, ...expected: [tool: string, args?: object][]): object {
  return { id, prompt, expect: expected.map(([tool, args]) => ({ tool, arguments: args })) };
}

function mentions(word: string): object {
  return { query: { $regex: `(?i)${word}` } };
}

/**
 * For the inventory catalog, and model-labelled. The kinds alternate, so that any first few are a fair sample. About
 * half of the prompts avoid the words of the tool's name.
 */
export const BUILT_IN_CASES: readonly object[] = [
  calls("get-invoice", "Get the details of invoice INV-102.", ["get_invoice", { id: "INV-102" }]),
  calls("count-tickets", "How many support tickets are there in total?", ["count_tickets"]),
  calls("search-products", 'Search the products for "chair".', ["search_products", mentions("chair")]),
  calls("list-warehouses", "List all warehouses.", ["list_warehouses"]),
  calls("greeting", "Good morning!"),
  calls("sum-expenses", "Summarize the expenses by category.", ["summarize_expenses", { field: "category" }]),
  calls("get-shipment", "Where is parcel SHP-102 right now?", ["get_shipment", { id: "SHP-102" }]),
  calls("count-builds", "Count the builds with status failed.", ["count_builds", { status: "failed" }]),
  calls(
    "two-orders",
    "Get the details of orders ORD-101 and ORD-102.",
    ["get_order", { id: "ORD-101" }],
    ["get_order", { id: "ORD-102" }],
  ),
  calls("arithmetic", "What is 12 times 12?"),
  calls("list-alerts", "Which alerts are firing?", ["list_alerts", { status: "firing" }]),
  calls("search-articles", "Is there a help article that mentions printers?", [
    "search_articles",
    mentions("printer"),
  ]),
  calls("get-server", "How much memory does the machine SRV-102 have?", ["get_server", { id: "SRV-102" }]),
  calls("count-employees", "What is our total headcount?", ["count_employees"]),
  calls("thanks", "Thanks, that is all for today."),
  calls("sum-reviews", "On average, how many stars do our reviews give?", [
    "summarize_reviews",
    { field: "stars" },
  ]),
  calls("list-limit", "List the first 2 suppliers.", ["list_suppliers", { limit: 2 }]),
  calls("get-incident", "Show me incident INC-102.", ["get_incident", { id: "INC-102" }]),
  calls("two-counts", "Count the customers, and count the suppliers.", ["count_customers"], [
    "count_suppliers",
  ]),
  calls("definition", "In one sentence, what does the word invoice mean?"),
  calls("search-bugs", 'Find the bugs that mention "tax".', ["search_bugs", mentions("tax")]),
  calls("list-invoices", "Which bills that we sent are overdue?", ["list_invoices", { status: "overdue" }]),
  calls("get-flag", "Is the feature flag FLG-102 turned on?", ["get_feature_flag", { id: "FLG-102" }]),
  calls("count-vehicles", "How many vans and trucks does our fleet have in all?", ["count_vehicles"]),
  calls("translation", "Translate 'good night' into French."),
  calls("sum-databases", "Give me a breakdown of the databases by engine.", [
    "summarize_databases",
    { field: "engine" },
  ]),
  calls("search-documents", "Look for documents about recovery.", ["search_documents", mentions("recovery")]),
  calls("list-rooms", "What spaces do we have for holding meetings? Show them all.", ["list_rooms"]),
  calls(
    "two-kinds",
    "Get customer CUS-102 and get payment PAY-102.",
    ["get_customer", { id: "CUS-102" }],
    ["get_payment", { id: "PAY-102" }],
  ),
  calls("poem", "Write two lines of verse about rain."),
];

/** It names no model, so it runs on the mock model or on the one that the flags give. */
export function builtInSuite(): DataFile {
  return dataFile({
    name: "Tool selection with 5 and with 250 tools",
    prompts: {
      none: null,
      careful: "Call the one tool that fits best. If none is needed, answer without one.",
    },
    tools: [5, 250],
  }, () => "the built-in suite");
}
