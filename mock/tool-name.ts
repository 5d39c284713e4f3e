/** The longest name that model providers accept for a tool. Clients cut a longer one to this. */
export const MAX_TOOL_NAME = 64;
