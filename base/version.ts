export const NAME = "mcp-toolcall-lab";
export const VERSION = "0.2.0";
