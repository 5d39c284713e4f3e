import type { Resource, ResourceContent, ResourceTemplate } from "../../mcp/catalog.ts";
import { IMAGE } from "./blocks.ts";

export const WATCHED_URI = "test://watched-resource";

export const RESOURCES: Resource[] = [
  fixed("test://static-text", "A line of text.", {
    mimeType: "text/plain",
    text: "This is the content of the static text resource.",
  }),
  fixed("test://static-binary", "An image.", { mimeType: IMAGE.mimeType, blob: IMAGE.data }),
  fixed(WATCHED_URI, "The resource that test_trigger_resource_update announces.", {
    mimeType: "text/plain",
    text: "Subscribe to hear of updates.",
  }),
];

export const TEMPLATES: ResourceTemplate[] = [{
  definition: {
    uriTemplate: "test://template/{id}/data",
    name: "template",
    description: "JSON that repeats the id.",
    mimeType: "application/json",
  },
  completions: { id: ["123", "124", "200"] },
  read: ({ id }) => ({ text: JSON.stringify({ id, templateTest: true, data: `Data for ID: ${id}` }) }),
}];

function fixed(uri: string, description: string, content: ResourceContent): Resource {
  return {
    definition: { uri, name: uri.slice("test://".length), description, mimeType: content.mimeType },
    read: () => content,
  };
}
