import { storeContract } from "../tests/support/store-contract.ts";
import { MemoryRows } from "./memory-rows.ts";
import { MemoryState } from "./memory-state.ts";

storeContract("memory", (maxBytes) => ({
  state: new MemoryState(),
  rows: new MemoryRows(maxBytes),
  [Symbol.dispose]() {},
}));
