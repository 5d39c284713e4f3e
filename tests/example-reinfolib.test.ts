import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { ROOT, runCli, spawnLab } from "./support/process.ts";

const FILE = `${ROOT}examples/reinfolib/v1.yaml`;

Deno.test("the REINFOLIB example serves the official client, and its expectations hold", async (t) => {
  await using lab = await spawnLab([FILE]);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(lab.mcpUrl)));
  // Once it has listed them, the client holds each result to its tool's output schema.
  assert.equal((await client.listTools()).tools.length, 4);
  assert.equal(client.getServerVersion().version, "1.0.0");
  const call = (name, args) => client.callTool({ name, arguments: args });
  const get = async (name, args) => (await call(name, args)).structuredContent;

  await t.step("a municipality's code leads to its prices", async () => {
    const [{ id: city }] = (await get("list_municipalities", { area: "14", language: "en" })).data;
    const { data } = await get("get_transaction_prices", { city, year: 2024, language: "en" });
    assert.deepEqual(data.map((sale) => [sale.Period, sale.DistrictName, Object.keys(sale).length]), [
      ["2nd quarter 2024", "Mihoncho", 29],
      ["4th quarter 2024", "Mihoncho", 29],
    ]);
  });
  await t.step("each filter narrows the sales", async () => {
    const [land, flat] = ["宅地(土地)", "中古マンション等"];
    for (
      const [filter, types] of [
        [{}, [land, flat]],
        [{ quarter: 2 }, [land]],
        [{ priceClassification: "02" }, [flat]],
        [{ priceClassification: "02", quarter: 2 }, []],
        [{ year: 2023 }, []],
        [{ city: "14104" }, []],
      ]
    ) {
      const { data } = await get("get_transaction_prices", { area: "14", year: 2024, ...filter });
      assert.deepEqual(data.map((sale) => sale.Type), types, JSON.stringify(filter));
    }
  });
  await t.step("the point lies in each tile that gives it", async () => {
    for (let z = 11; z <= 15; z++) {
      const [longitude, latitude] = [139.6225, 35.466];
      const x = Math.floor((longitude + 180) / 360 * 2 ** z);
      const y = Math.floor((1 - Math.asinh(Math.tan(latitude * Math.PI / 180)) / Math.PI) / 2 * 2 ** z);
      const tile = { z, x, y, from: 20241, to: 20244 };
      const { features } = await get("get_price_points", tile);
      assert.deepEqual(features[0].geometry.coordinates, [longitude, latitude]);
      assert.deepEqual((await get("get_price_points", { ...tile, landTypeCode: "07,10" })).features, []);
    }
  });
  await t.step("appraisals are found, and what the API refuses is refused", async () => {
    const { data } = await get("get_appraisal_reports", { year: 2024, area: "14", division: "05" });
    assert.equal(data[0]["公示価格"], "480000");
    assert.match((await call("get_transaction_prices", { year: 2024 })).content[0].text, /at least one of/);
    assert.equal((await call("list_municipalities", { area: "48" })).isError, true);
  });
  await client.close();
  const verified = await runCli(["verify", FILE, lab.url]);
  assert.deepEqual([verified.code, verified.stderr], [0, ""], verified.stdout);
});
