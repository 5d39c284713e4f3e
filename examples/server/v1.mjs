// The released version of a made-up shop's server.
import { serve } from "./stdio.mjs";

const sku = { type: "string", description: "The product's number" };

await serve({ name: "shop", version: "1.0.0" }, [
  {
    name: "get_price",
    description: "Read the price of a product.",
    inputSchema: { type: "object", properties: { sku }, required: ["sku"] },
    annotations: { readOnlyHint: true },
    run: ({ sku }) => ({ sku, price: 59.9 }),
  },
  {
    name: "place_order",
    description: "Order a product.",
    inputSchema: { type: "object", properties: { sku }, required: ["sku"] },
    run: ({ sku }) => ({ ordered: sku }),
  },
]);
