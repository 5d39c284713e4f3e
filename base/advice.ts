/**
 * The phrases of the clients' hints that name a flag, as `chat` words them. A front end with other flags, or with
 * none, gives the clients its own.
 */
export const CHAT_ADVICE = {
  moreTime: ", or allow more time with --timeout",
  sendCredentials: 'Send credentials, such as -H "Authorization: Bearer TOKEN".',
  addHeader: "Add that header with -H.",
  logIn: " If the server uses OAuth, run",
  loginPage: " A login page needs a token (-H).",
  unpinRevision: "It may speak only older revisions: try without --revision.",
  pinRevision: " If server/discover crashed it, restart it and pin an older --revision.",
  checkKey:
    "Check the key, which is read from the variable that --api-key-env names (OPENAI_API_KEY by default).",
  checkName: "Check --model-name, and the path in --model.",
  checkPath: "Check the path in --model.",
  checkApi: "Check that --model is an OpenAI-compatible endpoint, which often ends in /v1.",
  keepRequest: "--log FILE keeps the request that it refused.",
  noStream: "If it cannot stream, add --no-stream.",
  skipList: " With --model-name no list is needed.",
  nameFlag: "--model-name",
  roundsFlag: " (--max-rounds)",
};

export type Advice = typeof CHAT_ADVICE;

/** What to do about an error. */
export type Hint = string | ((advice: Advice) => string);
