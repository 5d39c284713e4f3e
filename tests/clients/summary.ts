/** A diagnosis in one line. Warnings are in brackets. */
export function summary({ verdict, stage, antipattern_id, warnings }) {
  const warned = warnings.map((warning) => `(${warning.antipattern_id})`);
  return [verdict, stage, antipattern_id, ...warned].filter(Boolean).join(" ");
}
