export const REDACTED = "[REDACTED]";
/** A shorter credential is not looked for in text, where it would stand by chance. */
export const MIN_ECHO_LENGTH = 8;

const SECRET_HEADER = /auth|cookie|token|secret|passw|credential|signature|jwt|(?:^|[-_]|api)key(?:$|[-_])/;
/** These match by name, yet hold the evidence of a failed login and no secret. */
const OPEN_HEADER =
  /^(?:(?:www|proxy)-authenticate|:authority|sec-websocket-key|access-control-.*|.*ratelimit.*)$/;

const secretHeaders = new Map<string, boolean>();

/** The name is in lower case. */
export function isSecretHeader(name: string): boolean {
  let secret = secretHeaders.get(name);
  if (secret === undefined) {
    secret = name === "sec-websocket-protocol" || (SECRET_HEADER.test(name) && !OPEN_HEADER.test(name));
    if (secretHeaders.size < 1000) secretHeaders.set(name, secret);
  }
  return secret;
}

/** The parts of a credential header's value that a server might quote. */
export function secretsInHeader(name: string, value: string): string[] {
  // AWS's signature: the access key id starts its scope.
  if (value.startsWith("AWS4-")) return value.match(/(?<=Credential=|Signature=)[^/,\s]+/g) ?? [value];
  return value.split(name.endsWith("cookie") ? /(?:^|;)[^=;]*=?/ : " ");
}

/** The login of a URL, and the parameters that are named like credentials. */
export function secretsInUrl(address: string | URL): string[] {
  const url = URL.parse(address, "http://localhost");
  if (!url) return [];
  const named = [...url.searchParams].filter(([name]) =>
    name === "sig" || SECRET_HEADER.test(name.toLowerCase())
  );
  return [url.password || url.username, ...named.map(([, value]) => value)].filter(Boolean);
}

export function secretsInRequest(url: string | URL, headers: Headers): string[] {
  const inHeaders = [...headers].flatMap(([name, value]) =>
    isSecretHeader(name) ? secretsInHeader(name, value) : []
  );
  return [...inHeaders, ...secretsInUrl(url)];
}

/** For a message to a person: hides a key of any shape. A short one is a placeholder, and may be a word of the text. */
export function withoutKey(text: string, key = ""): string {
  return key.length >= MIN_ECHO_LENGTH ? text.replaceAll(key, REDACTED) : text;
}

/** A server may quote the credential that it refuses. JSON text stays valid. */
export function withoutEchoes(text: string, secrets: readonly string[]): string {
  for (const secret of secrets) {
    // A placeholder that is a plain word stays, to spare the text.
    if (
      secret.length < MIN_ECHO_LENGTH || !/^[\w.~+/=-]+$/.test(secret) ||
      /^(?:[a-z]{1,15}|[\d.+-]+)$/i.test(secret) || !text.includes(secret)
    ) continue;
    text = text.replaceAll(secret, (found, at) => text[at - 1] === "\\" ? found : REDACTED);
  }
  return text;
}

/** Hides values that are known to be secret, whatever their shape, also where JSON has escaped them. */
export function hideSecrets(text: string, secrets: readonly string[]): string {
  return secrets.toSorted((a, b) => b.length - a.length)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
    .reduce((text, secret) => text.replaceAll(secret, REDACTED), text);
}

/** What was typed as a URL, valid or not, without the login and the query, which may hold a key. */
export function withoutLoginAndQuery(typed: string): string {
  return typed.replace(/^([\w+.-]*:?\/\/)?[^?]*@/, "$1").replace(/\?.*/s, "");
}

/** The token in an `Authorization` header. */
export function bearerToken(authorization: string | null | undefined): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
}
