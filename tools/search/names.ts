export const SEARCH_TOOL = "catalog_search";
export const CALL_TOOL = "catalog_call";
