import assert from "node:assert/strict";
import { textMismatches } from "./values.ts";

const fits = (recorded, got, folder) =>
  textMismatches("", recorded, got, { folder, changes: [] }).next().done;

Deno.test("what changes by itself between two runs matches", () => {
  for (
    const [recorded, got, folder] of [
      ["Now: 2026-03-01T10:00:00.123Z.", "Now: 2027-11-21T23:59:01+09:00."],
      ["Today is Monday, March 2, 2026 at 9:05 AM.", "Today is Friday, 25 December 2026."],
      ["Date: Wed Dec 30 08:20:00 2026", "Date: Thu Jan  7 18:21:09 2027"],
      [
        "Wed Dec 30 2026 08:57:11 GMT+0000 (Coordinated Universal Time)",
        "Fri Jan 01 2027 01:00:00 GMT+0900 (Japan Standard Time)",
      ],
      [
        "2026-12-30 (Wednesday). The time is 9:05. Job 3f2b8c1e",
        "2027-01-01 (Friday). The time is 18:30. Job 9a1c7d20",
      ],
      ["at 1767225600 and 10:00:01", "at 1798761600123 and 23:10:59"],
      ["run 3f2b8c1e-0a4d-4e6f-9b1a-7c5d2e8f0a11", "run 9a1c7d20-55aa-4b3c-8d9e-0f1e2d3c4b5a"],
      ["see call_Ab3dEf6hIj9kLm2nOp", "see call_e0b591eceb982728fc644e4a"],
      ["Wall time: 0.52 seconds", "Wall time: 3 seconds"],
      ["http://localhost:3000/a", "http://localhost:41733/a"],
      ["Read /home/ann/shop/src/a.ts.", "Read /builds/7/x/src/a.ts.", "/builds/7/x"],
      ["In /Users/ann/shop", "In /odd/place", "/odd/place"],
      ["Read C:\\Users\\ann\\shop\\a.md", "Read /home/runner/work/shop/a.md"],
      ["In /tmp/tmpa1b2c3d4/in.csv", "In /var/folders/x1/T/tmpzzq_81kd/in.csv"],
      ["Wrote /tmp/tmpa1b2c3d4.csv", "Wrote /tmp/tmpzzq_81kd.csv", "/home/ann"],
      [
        '{"a": 1, "created_at": 1767225600, "request_id": "x"}',
        "{'request_id': 'y', 'created_at': 1798761600, 'a': 1}",
      ],
      [
        '{"id": 9007199254740993, "timestamp": 1767225600123456789, "request_id": "x"}',
        '{"request_id":"y","timestamp":1798761600987654321,"id":9007199254740993}',
      ],
      ["key [REDACTED] here", "key dummy here"],
    ]
  ) assert.ok(fits(recorded, got, folder), got);
});

Deno.test("what a person or a bug changed does not match", () => {
  for (
    const [recorded, got, folder] of [
      ["Prices for 2022", "Prices for 2023"],
      ["Close issue 7", "Close issue 8"],
      ["Order A-1042 at 10:30", "Order A-1042 at 11:30"],
      ["Wait 500 ms", "Wait 900 ms"],
      ["GET /api/users", "GET /api/orders"],
      ["https://example.com/home/a/x", "https://example.com/home/b/x"],
      ["Read /home/ann/shop/a.md", "Read /home/ann/shop/b.md"],
      ["Read /home/ann/shop/src/a.md", "Read /builds/x/docs/a.md", "/builds/x"],
      ["List /home/ann/docs", "List /home/ann/photos"],
      ["List /home/ann/shop/src", "List /home/ann/shop", "/home/ann/shop"],
      ["Read /tmp/tmpa1b2c3d4/report2023.csv", "Read /tmp/tmpzzq_81kd/report2024.csv"],
      ["Read /data/eu/sales.csv", "Read /data/us/sales.csv"],
      ["The price is 1650000000 yen", "The price is 1750000000 yen"],
      ['{"id": 7, "price": 1700000000}', '{"id": 7, "price": 1800000000}'],
      ['{"id": 9007199254740993}', '{"id": 9007199254740992}'],
      ["[1, 2]", "[2, 1]"],
      ["key [REDACTED] here", "key dummy there!"],
    ]
  ) assert.ok(!fits(recorded, got, folder), got);
});
