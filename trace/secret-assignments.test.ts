import assert from "node:assert/strict";
import * as fc from "fast-check";
import { secretHider, secretsOfProgram } from "./known-secrets.ts";
import { redactedLine } from "./redact.ts";

/** The text after a trip through a row, inside so many layers of JSON. */
function recorded(text, layers = 1) {
  for (let i = 0; i < layers; i++) text = JSON.stringify({ text, next: 1 });
  text = JSON.parse(redactedLine({ response: { body: text } })).response.body;
  for (let i = 0; i < layers; i++) text = JSON.parse(text).text;
  return text;
}

function streamed(text, size) {
  const body = text.match(new RegExp(`.{1,${size}}`, "gs")).map((content) => JSON.stringify({ content }))
    .join("\n");
  const row = JSON.parse(redactedLine({ wire: "model", stream: true, response: { body } }));
  return row.response.body.split("\n").map((line) => JSON.parse(line).content).join("");
}

const FORMS = String.raw`password: §
  db_password: "§" # mine
aws_secret_access_key = §
SECRET_KEY = "§"
api_key: str = '§'
os.environ["API_KEY"] = "§"
//registry.npmjs.org/:_authToken=§
Server=db;User Id=sa;Password=§;Encrypt=true
Password=§;
Authorization: Basic §
curl -H 'X-API-Key: §' http://h
X-API-Key: §
["--api-key","§","--port","1"]
['--token', '§']
server --access-token=§ --port 1
export DEPLOY_TOKEN=§
spring.datasource.password=§
<password>§</password>
define('DB_PASSWORD', '§');
ENV DB_PASSWORD §
machine h login me password §
{"name":"DB_PASSWORD","value":"§"}
{"slack_token":"§"}
{"userToken": "§"}`.split("\n").concat("- name: DB_PASSWORD\n  value: §", "args:\n  - --api-key\n  - §");
const VALUES = [
  "hunter22",
  "swordfish",
  "wJalrXUtnFEMI/K7MDENG+bPxRfi==",
  "Tr0ub4dor!x",
  "ZnJLudUGfVdRRUFigmbo",
  "correct-horse-battery",
];

Deno.test("each form of a setting loses its value and nothing else, at any depth of JSON", () => {
  for (const form of FORMS) {
    for (const value of [...VALUES, "a1B2".repeat(100)]) {
      for (const [start, end] of [["", ""], ["a: 1\r\n", "\r\nb: 2"]]) {
        const file = (secret) => start + form.replace("§", secret) + end;
        for (const layers of [0, 1, 2]) assert.equal(recorded(file(value), layers), file("[REDACTED]"));
      }
    }
  }
});

Deno.test("each form loses its value wherever deltas split it", () => {
  const file = (secret) => FORMS.join("\n").replaceAll("§", secret);
  for (let size = 1; size < 40; size++) assert.equal(streamed(file("hunter22x"), size), file("[REDACTED]"));
});

Deno.test("a text that a stream repeats whole loses its last value each time", () => {
  const body = (secret) => `${JSON.stringify({ text: `Here is\npassword: ${secret}` })}\n`.repeat(3);
  const row = JSON.parse(
    redactedLine({ wire: "model", stream: true, response: { body: body("swordfish") } }),
  );
  assert.equal(row.response.body, body("[REDACTED]"));
});

Deno.test("code, prose, placeholders and cursors are kept", () => {
  const kept = [
    "fetch(`/v1?key=${key}&token=${user.token}`)",
    'f"postgres://{user}:{password}@db?api_key={api_key}"',
    "MAX_TOKEN=tokenizer.model_max_length",
    "def login(password: str, api_key: Optional[str] = None, token: OAuth2Token):",
    "  password: string;",
    "    secret: SecretStr",
    "Client(api_key=api_key, password=pw)",
    "self.password = password",
    "const apiKey = process.env.API_KEY;",
    'SECRET_KEY = os.environ["SECRET_KEY"]',
    "token = b64encode(login).decode()",
    "{ password: userPassword, apiKey: myApiKey }",
    'headers["Authorization"] = "Bearer {0}".format(token)',
    "if password == other:",
    'input("Password: ") + "x"',
    'url = "/v1?api_key=" + key + "&a=1"',
    "password: ${{ secrets.DB }}",
    "Authorization: Bearer $TOKEN",
    "API_KEY=<your-key>",
    '{"api_key": "YOUR_API_KEY", "GITHUB_TOKEN": "${input:token}"}',
    'API_KEY_ENV = "X"; API_KEY = "OPENAI_API_KEY"',
    "api_key: The key to use.",
    "Pass --token to log in.",
    'add_argument("--api-key", "-k")',
    '{"max_tokens":"12345678","pageToken":"a1b2c3d4e5","progressToken":"a1b2c3d4e5","nextToken":"a1b2c3d4e5"}',
    '{"eos_token":"endoftext","password":12345678,"flag":"--token","other":1}',
    "PWD=/home/me",
    "make({ apiKey: token }, { secret: !0 })",
    "#cached: (token: CachedX509Token) => void",
    '_HEX_PAT = "[0-9a-f]{1,4}"',
    "sk-ssh-ed25519@openssh.com",
  ];
  for (const text of kept) for (const layers of [0, 1, 2]) assert.equal(recorded(text, layers), text);
});

Deno.test("whatever a text holds, the JSON around it stays whole", () => {
  const parts = [
    "password",
    "--token",
    "Cookie",
    "name",
    "value",
    "hunter22",
    "a".repeat(110),
    ": ",
    ..."=:\"'\\\n ,;&<>/\x01",
  ];
  const text = fc.array(fc.constantFrom(...parts), { maxLength: 14, size: "max" }).map((all) => all.join(""));
  fc.assert(
    fc.property(
      text,
      fc.integer({ min: 1, max: 3 }),
      (given, layers) => typeof recorded(given, layers) === "string",
    ),
    { seed: 1, numRuns: 5000 },
  );
});

Deno.test("a program's credentials are taken from its variables and arguments, and hidden under no name", () => {
  const secrets = secretsOfProgram(
    {
      slack_token: "in-env-1",
      DB_PASSWORD: 'in"env\\2!',
      DB: "pg://me:in%40url-3@h",
      PGPASSWORD: "postgres",
      PWD: "/home/me1",
    },
    [
      "server",
      "--api-key",
      "in-args-4",
      "--token=in-args-5",
      "-H",
      "Authorization: Bearer in-args-6",
      "--port",
      "80",
    ],
  );
  const json = (text) => JSON.stringify({ body: JSON.stringify({ text }) });
  assert.equal(
    secretHider(secrets)(
      json('in-env-1 in"env\\2! in@url-3 in-args-4 in-args-5 in-args-6 postgres /home/me1'),
    ),
    json(`${"[REDACTED] ".repeat(6)}postgres /home/me1`),
  );
});
