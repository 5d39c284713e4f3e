import * as library from "../../../mod.ts";
import * as forNode from "../../../node/index.js";
import { ROOT } from "../process.ts";
import { ANTIPATTERNS, commands } from "./internals.ts";
import { allowedBy } from "./shape.ts";

/** Commands, flags, variables, exports, a lab's members, its admin routes, and the names for Node.js and pytest. */
export async function publicNames() {
  await using lab = await library.startLab();
  return [
    ...Object.keys(library).map((name) => `export ${name}`),
    ...(await everyCommand()).flatMap(([path, { options }]) => [
      path,
      ...options.flatMap(({ short, long }) => [short, long].filter(Boolean).map((flag) => `${path} ${flag}`)),
      ...options.flatMap(variablesOf).map((name) => `$${name}`),
    ]),
    ...Object.keys(lab).map((name) => `lab.${name}`),
    ...(await (await fetch(`${lab.url}/_lab/`)).json()).routes,
    ...Object.keys(forNode).map((name) => `node export ${name}`),
    ...pythonNames(),
  ];
}

/** Read from the source, so that no Python is needed. tests/install runs the plugin itself. */
function pythonNames() {
  const all = (
    file,
    pattern,
  ) => [...Deno.readTextFileSync(`${ROOT}python/toolcall_lab/${file}`).matchAll(pattern)];
  const [[, exported]] = all("__init__.py", /^__all__ = (.*)/gm);
  return [
    ...JSON.parse(exported).map((name) => `python export ${name}`),
    ...all("plugin.py", /^@pytest\.fixture.*\ndef ([a-z]\w*)/gm).map(([, name]) => `pytest fixture ${name}`),
    ...all("scope.py", /self\.([a-z]\w*) = /g).map(([, name]) => `python Scope.${name}`),
    ...all("scope.py", /^ {4}def ([a-z]\w*)\(([^)]*)\)/gm).flatMap(([, name, parameters]) => [
      `python Scope.${name}()`,
      ...Array.from(parameters.matchAll(/, (\w+):/g), ([, keyword]) => `python Scope.${name}(${keyword})`),
    ]),
  ];
}

/** What each flag takes, its default and its variables. */
export async function flags() {
  return (await everyCommand()).flatMap(([path, { options }]) =>
    options.flatMap((option) =>
      [
        option.required ? "takes a value" : "takes no value",
        ...(option.argChoices ?? []).map((choice) => `takes ${choice}`),
        ...defaultsOf(option).map((value) => `defaults to ${value}`),
        ...variablesOf(option).map((name) => `reads $${name}`),
      ].map((fact) => `${path} ${option.long ?? option.short} ${fact}`)
    )
  );
}

/** Anti-pattern ids, the mock model's quirks, and the keys and fault names of mock files. */
export async function vocabulary() {
  await using handler = await library.createHandler();
  const models = await (await handler(
    new Request("http://localhost/v1/models", {
      headers: { host: "localhost" },
    }),
  )).json();
  return [
    ...Object.keys(ANTIPATTERNS).map((id) => `anti-pattern ${id}`),
    ...models.data.map(({ id }) => `model ${id}`),
    ...allowedBy(JSON.parse(Deno.readTextFileSync(`${ROOT}mock-file.schema.json`)), "mock file "),
  ].map((line) => line.trim());
}

/** Without the flags by which the lab's own processes call each other. Those have no description. */
async function everyCommand() {
  const below = (command, path) => [
    [path, { options: command.options.filter(({ hidden, description }) => !hidden || description) }],
    ...command.commands.flatMap((inner) => below(inner, `${path} ${inner.name()}`)),
  ];
  return (await commands()).flatMap((command) => below(command, command.name()));
}

function variablesOf({ description }) {
  return /\[([A-Z_, ]+)\]$/.exec(description)?.[1].split(", ") ?? [];
}

/** A default that the help gives as a phrase is left out, since it may be reworded. */
function defaultsOf({ defaultValue, description }) {
  const value = defaultValue ?? /\(default: ([^\s)]+)\)/.exec(description)?.[1] ?? "";
  return String(value).split(",").filter(Boolean);
}
