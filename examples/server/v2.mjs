// The next version of v1.mjs, with three mistakes for docs/guides/server.md to find.
import { serve } from "./stdio.mjs";

const sku = { type: "string", description: "The product's number" };
const quantity = { type: "integer", description: "How many" };
const tags = { type: "array", description: "Tags that a product must have" };

await serve({ name: "shop", version: "2.0.0" }, [
  {
    name: "get_price",
    description: "Read the price of a product.",
    inputSchema: { type: "object", properties: { sku }, required: ["sku"] },
    annotations: { readOnlyHint: true },
    run: ({ sku }) => ({ sku, price: 5990 }),
  },
  {
    name: "place_order",
    description: "Order a product.",
    inputSchema: { type: "object", properties: { sku, quantity }, required: ["sku", "quantity"] },
    run: ({ sku, quantity }) => ({ ordered: sku, quantity }),
  },
  {
    name: "find_products",
    description: "Find products by their tags.",
    inputSchema: { type: "object", properties: { tags }, required: ["tags"] },
    annotations: { readOnlyHint: true },
    run: () => ({ products: ["B-7"] }),
  },
]);
