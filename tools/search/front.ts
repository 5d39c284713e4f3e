import { asObject } from "../../base/json.ts";
import type { Catalog } from "../../mcp/catalog.ts";
import type { Interceptor } from "../../mcp/damage.ts";
import { Served } from "../../mcp/served.ts";
import { type SearchOptions, withSearch } from "./catalog.ts";
import { innerParams, seenWith } from "./inner-call.ts";
import { CALL_TOOL } from "./names.ts";

/** Puts search in front of a catalog that changes: by a reload, or for one scope by a fault. */
export class SearchFront {
  readonly #plain = new WeakMap<Catalog, Served>();
  readonly #searched = new WeakMap<Served, Served>();

  constructor(private readonly options: SearchOptions) {}

  served(catalog: Catalog): Served {
    return this.#searchedOf(this.#plainOf(catalog));
  }

  /** Faults meet the catalog without search, and a `catalog_call` as the call that it stands for. */
  intercept(current: () => Catalog, faults: Interceptor): Interceptor {
    return (call, answer) => {
      const inner = asObject(call.params.arguments);
      const wraps = this.options.only && call.request.method === "tools/call" &&
        call.params.name === CALL_TOOL && typeof inner.name === "string";
      call.served = this.#plainOf(current());
      return faults(wraps ? seenWith(call, { params: innerParams(call, inner) }) : call, () => {
        call.served = this.#searchedOf(call.served);
        return answer();
      });
    };
  }

  #plainOf(catalog: Catalog): Served {
    if (!this.#plain.has(catalog)) this.#plain.set(catalog, new Served(catalog));
    return this.#plain.get(catalog)!;
  }

  #searchedOf(plain: Served): Served {
    if (!this.#searched.has(plain)) {
      this.#searched.set(plain, new Served(withSearch(plain.catalog, this.options)));
    }
    return this.#searched.get(plain)!;
  }
}
