import type { Command } from "commander";

/**
 * Commander keeps the last value of a flag that takes one. That stays allowed, since a wrapper's defaults are
 * overridden that way, but it is said. The values are not shown: one may be a secret.
 */
export function warnOfRepeatedFlags(command: Command): void {
  for (
    const option of command.options.filter(({ required, flags }) => required && !flags.endsWith("<list>"))
  ) {
    const values = new Set<string>();
    command.on(`option:${option.name()}`, (value: string) => {
      if (values.has(value) || values.add(value).size !== 2) return;
      if (Array.isArray(command.getOptionValue(option.attributeName()))) return;
      console.error(`Warning: ${option.long} takes one value and was given several. Only the last is used.`);
    });
  }
  command.commands.forEach(warnOfRepeatedFlags);
}
