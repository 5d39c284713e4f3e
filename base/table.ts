/** The lines of a table for the terminal. Each column is as wide as its widest cell. */
export function tableLines(
  rows: readonly string[][],
  widthOf = (text: string): number => text.length,
  alignsRight: readonly boolean[] = [],
): string[] {
  const widths = rows[0]!.map((_, at) => rows.reduce((most, row) => Math.max(most, widthOf(row[at]!)), 0));
  return rows.map((row) =>
    row.map((cell, at) => {
      const padding = " ".repeat(widths[at]! - widthOf(cell));
      return alignsRight[at] ? padding + cell : cell + padding;
    }).join("  ").trimEnd()
  );
}
