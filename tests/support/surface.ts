import { Command } from "commander";
import { NEEDS } from "../../cli/permissions.ts";
import * as library from "../../mod.ts";

/** Each public name on a line: commands, flags, variables, exports, a lab's members and its admin routes. */
export async function publicSurface() {
  const names = Object.keys(library).map((name) => `export ${name}`);
  for (const word of Object.keys(NEEDS)) {
    const command = new Command(word);
    (await import(`../../cli/${word}.ts`)).register(command, () => {});
    names.push(...namesIn(command, word));
  }
  await using lab = await library.startLab();
  names.push(...Object.keys(lab).map((name) => `lab.${name}`));
  names.push(...(await (await fetch(`${lab.url}/_lab/`)).json()).routes);
  return [...new Set(names)].sort();
}

function namesIn(command, path) {
  return [
    path,
    ...command.options.flatMap(({ short, long }) =>
      [short, long].filter(Boolean).map((flag) => `${path} ${flag}`)
    ),
    ...command.options.flatMap(({ description }) =>
      /\[([A-Z_, ]+)\]$/.exec(description)?.[1].split(", ") ?? []
    )
      .map((name) => `$${name}`),
    ...command.commands.flatMap((inner) => namesIn(inner, `${path} ${inner.name()}`)),
  ];
}

if (import.meta.main) console.log((await publicSurface()).join("\n"));
