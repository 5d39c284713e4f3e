export const NAME = "mcp-toolcall-lab";
export const VERSION = "0.1.0";
