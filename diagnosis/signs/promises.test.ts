// The sentences are model-written and model-labelled.
import assert from "node:assert/strict";
import { promiseIn } from "./promises.ts";

const tool = (name, description, ...keys) => ({
  name,
  description,
  parameters: { properties: Object.fromEntries(keys.map((key) => [key, {}])) },
});
const WEATHER = [tool("get_weather", "Get the forecast and temperature for a city.", "city", "units")];
const MAIL = [tool("send_email", "Send an email.", "to", "body")];
const CODING = [
  tool("read", "Read a file. Use metric units of bytes, and open it for questions.", "path"),
  tool("write", "Write a file.", "path", "content"),
  tool("edit", "Replace text in a file.", "path"),
  tool("grep", "Search the contents of files.", "pattern"),
  tool("bash", "Run a shell command, such as the tests.", "command"),
];
const lines = (text) => text.trim().split(/\n\s*/);

Deno.test("a promise points at a tool by its name or by what it does, in each language", () => {
  for (
    const [tools, texts] of [
      [
        WEATHER,
        `Checking the weather in Tokyo.
        Sure, fetching the forecast now.
        Let me look that up.
        Let me check on that for you. One moment, please.
        I'm checking the temperature in Oslo.
        I’ll get the forecast. Let me know if you need anything else!
        I'll call get_weather for Tokyo.
        Calling get_weather...
        Got it. Let me pull up the weather.
        I will use the weather tool.
        Looking that up.
        Thanks! I'll check the weather in Tokyo.
        Retrieving the forecast, please wait.
        I can get the forecast for a day later. Please hold on.
        Hold on while I check the weather.
        I found a tool for that. Let me use it now.
        東京の天気を確認します。少々お待ちください。
        我来查一下东京的天气。
        날씨를 확인해 보겠습니다.
        Voy a consultar el tiempo.
        Vou verificar a previsão.
        Je vais vérifier cela.
        Ich schaue kurz nach.
        Controllo subito.
        Сейчас проверю погоду.`,
      ],
      [
        MAIL,
        `I'll send the email to Kim.
        Sending it now.
        I will proceed with sending the email.`,
      ],
      [
        CODING,
        `Let me read the config.
        The import is wrong. Now I'll fix it.
        Running the tests now.
        I'll start by exploring the repository to find the file.
        Let me take a look at the failing test:`,
      ],
    ]
  ) for (const text of lines(texts)) assert.equal(promiseIn(text, tools)?.pointsAtTool, true, text);
});

Deno.test("an offer, a question, an intention, an explanation and a kept promise are none", () => {
  for (
    const text of lines(`You're welcome! I'm open to more questions.
      Understood. I'll use metric units.
      I'll use metric units.
      Got it, I'll write shorter answers.
      Noted. I'll run the tests before committing.
      I'll always read the file first.
      I'll check the weather again tomorrow.
      I'm running on a small model.
      I'm using the figures that you gave me.
      I'm set.
      Paste the error and I'll check it.
      Sure, I'll create files in that folder.
      I'll use get_weather for weather questions.
      I'll use the function names you prefer.
      Let me add one caveat.
      We'll see.
      I'm seeing two options here.
      Ich suche gern für dich.
      Once confirmed, I'll send the email for you.
      I can check the weather.
      While I read files well, I cannot see images.
      My tools only allow me to check the weather.
      Let me check that!**It is 144.**
      I'll get back to you.
      I can look that up if you like.
      Shall I check the weather?
      Which city? Then I'll check the forecast.
      Let me check: 12 times 12 is 144.
      Let me check the sum. It comes to 144, as you said.
      I'll look it up once you give me the number.
      I'm looking forward to helping.
      Checking the weather is a good habit.
      Checking the forecast helps.
      Reading a file twice costs little.
      Nothing to commit.
      Good morning!
      Let me know how it goes.
      Je vais vérifier dès que vous m'aurez donné le numéro.
      D'accord, je vais utiliser le système métrique.
      Ich werde metrische Einheiten verwenden.
      Voy a usar grados Celsius.
      好的，我会使用公制单位。
      今後は先に確認します。`)
  ) for (const tools of [WEATHER, MAIL, CODING]) assert.equal(promiseIn(text, tools), undefined, text);
});

Deno.test("a promise that no offered tool could keep points at none", () => {
  for (
    const [tools, text] of [
      [MAIL, "Let me look that up."],
      [WEATHER, "Let me book the table."],
      [WEATHER, "I'll check your balance."],
      [WEATHER, "One moment, please."],
    ]
  ) assert.equal(promiseIn(text, tools)?.pointsAtTool, false, text);
});

Deno.test("the prompt tells what a promise is about, and whose words it is", () => {
  assert.ok(promiseIn("Let me check Tokyo.", WEATHER, "What is the weather there?").pointsAtTool);
  assert.equal(promiseIn("I'll check the weather.", WEATHER, "Translate: Je regarde la météo."), undefined);
});
