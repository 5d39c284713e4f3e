import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { ROOT } from "../process.ts";
import { missing } from "./shape.ts";

const RELEASED = `${ROOT}fixtures/released`;

export const folderOf = (version) => `${RELEASED}/${version}`;

const VERSIONS = Array.from(Deno.readDirSync(RELEASED), ({ name }) => name).sort();

const linesIn = (path) => Deno.readTextFileSync(path).split("\n").filter(Boolean);

/** The lines of this file in all the releases that have it. */
export function releasedLines(file) {
  return VERSIONS.map((version) => `${folderOf(version)}/${file}`).filter((path) => existsSync(path))
    .flatMap(linesIn);
}

/** One test for each release, that today's program still has each of its lines. */
export function testSurface([file, what, find]) {
  let today;
  for (const version of VERSIONS) {
    Deno.test(`every ${what} of ${version} is still there`, async () => {
      assert.deepEqual(missing(linesIn(`${folderOf(version)}/${file}`), await (today ??= find())), []);
    });
  }
}
