/** Whole phrases of the clients' errors, so that a server's own words about a flag are left alone. */
const FLAG_ADVICE = [
  /, or allow more time with --timeout/,
  / Send credentials, such as -H "[^"]*"\./,
  / Add that header with -H\./,
  / A login page needs a token \(-H\)\./,
  / It may speak only older revisions: try without --revision\./,
  / If server\/discover crashed it, restart it and pin an older --revision\./,
  / Check the key, which is read from the variable that --api-key-env names \([^)]*\)\./,
  / Check (--model-name, and )?the path in --model\./,
  / --log FILE keeps the request that it refused\./,
  / If it cannot stream, add --no-stream\./,
  / \(--max-rounds\)/,
];

/** The clients word their errors for the command line. A form has no flags. */
export function withoutFlagAdvice(message: string): string {
  return FLAG_ADVICE.reduce((text, advice) => text.replace(advice, ""), message);
}
