const ACTS =
  "look(?:ing)?|search(?:ing)?|check(?:ing)?|fetch(?:ing)?|find(?:ing)?|call(?:ing)?|us(?:e|ing)|" +
  "run(?:ning)?|quer(?:y|ying)|retriev(?:e|ing)|get(?:ting)?|pull(?:ing)?|grab(?:bing)?|invok(?:e|ing)|" +
  "execut(?:e|ing)|consult(?:ing)?|access(?:ing)?|contact(?:ing)?|verify(?:ing)?|send(?:ing)?|creat(?:e|ing)|" +
  "book(?:ing)?|schedul(?:e|ing)|updat(?:e|ing)|delet(?:e|ing)|open(?:ing)?|read(?:ing)?|load(?:ing)?|" +
  "list(?:ing)?|add(?:ing)?|sav(?:e|ing)|set(?:ting)?|turn(?:ing)?|switch(?:ing)?|cancel(?:l?ing)?|" +
  "fil(?:e|ing)|submit(?:ting)?|track(?:ing)?|calculat(?:e|ing)|convert(?:ing)?|gather(?:ing)?|" +
  "(?:take|have) a (?:quick )?look|do (?:that|this|it)|take care of|see (?:what|if|whether)|dig";
const I_WILL = "let me|let's|let us|allow me to|i'll|i will|i shall|i'm going to|i am going to|i'm gonna|" +
  "i need to|i'm|i am|we'll|we will|we need to|i can now";
const SOFTENERS = "(?:(?:just|now|quickly|first|also|then|go(?: ahead)?(?: and)?|try(?: to| and)?|need to|" +
  "proceed to|start by|begin by|currently|about to|immediately|definitely) )*";

/** A sentence in which the speaker is about to act. */
const PROMISES = [
  new RegExp(`\\b(?:${I_WILL}) ${SOFTENERS}(?:${ACTS})\\b`, "i"),
  new RegExp(
    `^(?:\\w+[,!] )?(?:now )?(?=\\w+ing\\b)(?:${ACTS})\\b.*(?:\\bnow|for you|\\.\\.\\.|…)\\W*$`,
    "i",
  ),
  /(?:調べ|検索|確認|取得|照会|呼び出|実行|探|問い合わせ)(?:し|いたし|致し|を行い)?(?:て(?:み|まいり|き|い))?ま(?:す|しょう)(?:ね|よ)?[。！!.]?$/,
  /(?:我(?:来|將|将|会|會|去|先|这就|马上|現在|现在|帮|幫)|[让讓]我|正在|马上).{0,20}(?:查|搜|检索|檢索|调用|調用|获取|獲取|使用)/,
  /(?:찾아|검색|조회|확인|호출|알아).{0,8}(?:겠습니다|게요)/,
  /\b(?:voy a|déjame|permíteme|vou|deixe-me|deixa eu) (?:busca|consulta|verifica|comproba|revisa|usa|llama|procura|pesquisa)r/i,
  /\b(?:je vais|laissez-moi|laisse-moi) (?:\S+ )?(?:(?:re)?chercher|vérifier|consulter|utiliser|appeler|regarder)|\bje (?:vérifie|recherche|cherche|regarde|consulte)\b/i,
  /\bich (?:werde .*(?:such|prüf|schau|ruf|seh|nutz|verwend|frag)en|schaue?|prüfe|überprüfe|suche|rufe|sehe .*nach)\b|\blass(?:en sie)? mich .*(?:such|prüf|schau|seh)en/i,
  /\b(?:fammi|lasciami|vado a) (?:cercare|controllare|verificare)|\b(?:cerco|controllo|verifico) subito/i,
  /(?:сейчас|я) (?:\S+ )?(?:проверю|найду|поищу|посмотрю|вызову|узнаю)/i,
];
const ASKS_TO_WAIT =
  /\b(?:(?:one|just a|give me a|wait a|un|einen|um) (?:moment|sec|minute|instant|augenblick)|hold on|hang on|hang tight|please wait|please hold|stand by|bear with me)|お待ちください|[请請]稍|稍等|잠시만|минут(?:ку|очку)/i;
/** An offer, a question or a refusal commits to nothing. */
const NOT_YET =
  /[?？]|\b(?:if you|if i (?:had|could)|once you|when(?:ever)? you|as soon as you|should you|unless|in the future|next time|from now on|forward to|for example|a language model)\b|\b(?:tell|give|send) me (?!a (?:mo|sec|min))|let me know|please (?:provide|specify|share|confirm)|れば|たら|なら|次第|場合|如果|一旦|之后|주시면|(?<!\p{L})(?:dès que|si (?:vous|tu|me|usted)|quand|une fois|sobald|wenn|falls|en cuanto|cuando|una vez|assim que|quando|appena|se (?:mi|você|me)|если|как только|когда)(?!\p{L})/iu;
const SPEAKS_OF_TOOL = /\b(?:tools?|functions?|api|mcp)\b|ツール|工具/i;
const CLAIMS_USE =
  /\bI(?:'ve| have)? (?:just |successfully |already )?(?:called|used|ran|run|invoked|executed|queried)\b/i;
/** The reply to such a prompt is a text for someone else, and speaks in their voice. */
const ASKS_FOR_TEXT =
  /\b(?:translate|translation|draft|rephrase|rewrite|reword|proofread|role-?play|pretend|repeat after|how (?:do|would) (?:i|you) say|(?:write|compose) (?:\w+ ){0,4}(?:reply|response|message|e-?mail|letter|note|story|poem|dialogue|script|sentence))\b|tradu[icz]|übersetz|翻訳|翻译|переведи/i;
const DENIES_TOOLS =
  /\bI(?: (?:do not|don't) have| have no| can(?:not|'t)|(?: am|'m) (?:unable|not able))\b.{0,50}\b(?:tools?|access|brows\w+|real-time|external)\b/i;
const MAX_WORDS_AFTER = 12;

/** The sentence in which a reply promises to act and then stops. */
export function promiseIn(text: string, namesTool: (sentence: string) => boolean): string | undefined {
  const sentences = sentencesOf(text.slice(-1500));
  const at = sentences.findLastIndex((sentence) =>
    !NOT_YET.test(sentence) && PROMISES.some((pattern) => pattern.test(sentence))
  );
  if (at === -1) return waitsOnly(sentences);
  const promise = sentences[at]!;
  // A model that first asks for something is right to wait for it.
  if (
    sentences.slice(Math.max(0, at - 1)).some((other) =>
      (/[?？]$/.test(other) && !isFiller(other)) || /^please (?:provide|tell|specify)/i.test(other)
    )
  ) {
    return;
  }
  const explicit = namesTool(promise) || SPEAKS_OF_TOOL.test(promise);
  // "Let me check: it is 4" keeps its promise.
  const kept = explicit ? [] : promise.split(/[:：]\s+/).slice(1);
  const after = [...kept, ...sentences.slice(at + 1)].filter((sentence) => !isFiller(sentence));
  const words = after.join(" ").match(/[\u3040-\u9fff]{1,2}|\S+/g)?.length ?? 0;
  return words <= (explicit ? MAX_WORDS_AFTER : 0) ? promise : undefined;
}

/** The sentence in which a reply says that it has no tools. */
export function denialIn(text: string): string | undefined {
  return sentencesOf(text.slice(0, 1500)).find((sentence) => DENIES_TOOLS.test(sentence));
}

export function asksForText(prompt: string): boolean {
  return ASKS_FOR_TEXT.test(prompt.slice(0, 300));
}

/** The sentence in which a reply says that it has used one of the tools. */
export function claimIn(text: string, namesTool: (sentence: string) => boolean): string | undefined {
  return sentencesOf(text.slice(0, 1500)).find((sentence) =>
    CLAIMS_USE.test(sentence) && namesTool(sentence)
  );
}

function waitsOnly(sentences: string[]): string | undefined {
  const last = sentences.at(-1) ?? "";
  return sentences.length <= 3 && ASKS_TO_WAIT.test(last) && last.length < 80 && !NOT_YET.test(last)
    ? last
    : undefined;
}

function isFiller(sentence: string): boolean {
  return ASKS_TO_WAIT.test(sentence) || !/\p{L}|\p{N}/u.test(sentence) ||
    /^(?:thanks?|let me know|is there anything|anything else|feel free|i'll|i will|(?:this|that|it) (?:will|may|might|should|won't))\b/i
      .test(sentence);
}

function sentencesOf(text: string): string[] {
  return text.replaceAll("’", "'").split(/(?<=[.!?…])\s+|(?<=[。！？])|\n+/).map((part) => part.trim())
    .filter(Boolean);
}
