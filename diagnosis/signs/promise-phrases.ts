const SOFTENERS = "(?:(?:just|now|quickly|first|also|then|go(?: ahead)?(?: and)?|try(?: to| and)?|need to|" +
  "proceed to|(?:proceed|begin|start) (?:with|by)(?: the)?|make the(?: necessary)?|currently|about to|immediately|definitely|help you|double-) ?)*";
const I_WILL =
  "(?<!(?:that|which|tools|not|n't) )let me|let's|let us|(?<!(?!please)\\b\\w+ )allow me to|i'll|i will|i shall|i(?:'m| am) (?:going|about) to|i'm gonna|" +
  "i need to|we'll|we will|we need to|i can now|(?<=(?:moment|wait|hold|hold on|with me),? )while i";
const OBJECT = String.raw`\b(?=(?<object>.*))`;

/** English, in which the verb and its object are read. */
export const WILL_ACT = new RegExp(
  String
    .raw`\b(?:(?:${I_WILL}) ${SOFTENERS}(?:(?:take|have) a (?:\w+ )?(?=look))?|i(?:'m| am) ${SOFTENERS}(?=\w+ing\b))(?<verb>\w+)${OBJECT}`,
  "gi",
);
/** "Checking the weather." */
export const ACTING = new RegExp(
  String.raw`^(?:\w+(?: \w+)?(?:,| ?[—–-]) ?)?(?:now )?(?<verb>\w+ing)${OBJECT}`,
  "gi",
);
/** With one of these, such a sentence is a statement: "Checking the weather helps." */
export const HAS_PREDICATE =
  /\b(?:is|are|was|were|has|have|had|can|could|may|might|will|would|should|must|does|did|\w+n't|(?:help|make|take|give|require|mean|let|keep|save|show|return|work|allow|involve|reduce|improve|prevent|ensure|cost|need)s|(?:fail|work|return|show|succeed|finish|complet|reveal)e?d|complete|done|found|gave|took)\b|[:,] (?!please|one |just |hold )/i;
/** The other languages, by their verbs for looking something up. */
export const WILL_LOOK_UP = [
  /(?:調べ|検索|確認|取得|照会|呼び出|実行|探|問い合わせ)(?:し|いたし|致し|を行い)?(?:て(?:み|まいり|き|い))?ま(?:す|しょう)(?:ね|よ)?[。！!.]?$/,
  /(?:我(?:来|將|将|会|會|去|先|这就|马上|現在|现在|帮|幫)|[让讓]我|正在|马上).{0,20}(?:查|搜|检索|檢索|调用|調用|获取|獲取|使用.{0,30}(?:工具|函数))/,
  /(?:찾아|검색|조회|확인|호출|알아).{0,8}(?:겠습니다|게요)/,
  /\b(?:voy a|déjame|permíteme|vou|deixe-me|deixa eu) (?:busca|consulta|verifica|comproba|revisa|llama|procura|pesquisa)r/i,
  /\b(?:je vais|laissez-moi|laisse-moi) (?:\S+ )?(?:(?:re)?chercher|vérifier|consulter|appeler|regarder)|\bje (?:vérifie|recherche|cherche|regarde|consulte)\b/i,
  /\bich (?:werde .*(?:such|prüf|schau|ruf|seh|frag)en|schaue?|prüfe|überprüfe|suche|rufe|sehe .*nach)\b|\blass(?:en sie)? mich .*(?:such|prüf|schau|seh)en/i,
  /\b(?:fammi|lasciami|vado a) (?:cercare|controllare|verificare)|\b(?:cerco|controllo|verifico) subito/i,
  /(?:сейчас|я) (?:\S+ )?(?:проверю|найду|поищу|посмотрю|вызову|узнаю)/i,
];
export const ASKS_TO_WAIT =
  /\b(?:(?:one|just a|give me a|wait a|un|einen|um) (?:moment|sec|minute|instant|augenblick)|hold on|hang on|hang tight|please wait|please hold|stand by|bear with me)|お待ちください|[请請]稍|稍等|잠시만|минут(?:ку|очку)/i;
/** An offer, a question or a refusal commits to nothing. */
export const NOT_YET =
  /[?？]|^(?:just |go ahead and )?(?:paste|share|send|say|show|upload|drop|provide|ask)\b.*\bi(?:'ll| will)\b|\b(?:if you|if (?:needed|necessary|so|not|that|anything)|after you|if i (?:had|could)|once (?:you|i|we|that|it|\w+ed)|upon (?:your )?confirmation|when(?:ever)? you|as soon as you|should you|unless|in the future|next time|from now on|forward to|for example|a language model)\b|\b(?:tell|give|send) me (?!a (?:mo|sec|min))|let me know|please (?:provide|specify|share|confirm)|れば|たら|なら|次第|場合|如果|一旦|之后|주시면|(?<!\p{L})(?:dès que|si (?:vous|tu|me|usted)|quand|une fois|sobald|wenn|falls|en cuanto|cuando|una vez|assim que|quando|appena|se (?:mi|você|me)|если|как только|когда)(?!\p{L})/iu;
/** What the speaker will do as a rule, or some other time. */
export const SOME_OTHER_TIME =
  /\b(?:always|never|from now on|going forward|moving forward|in future|from here on|(?<!(?:day|week|hour)s? )later|tomorrow|next (?:week|month)|(?:each|every) time|whenever|(?:as|when) (?:needed|necessary)|for (?:\w+ ){1,2}(?:questions|requests)|for (?:all )?(?:future|the rest)|before (?:each|every|any|\w+ing))\b|今後|次回|これからは|以后|以後|今后|下次|앞으로|다음부터|(?<!\p{L})(?:a partir de (?:ahora|agora)|siempre|sempre|toujours|immer|gerne?|всегда|désormais|dorénavant|à l'avenir|ab (?:jetzt|sofort)|künftig|in zukunft|d'ora in poi|впредь|в следующий раз)(?!\p{L})/iu;
/** With one of these, "I can look it up" is no mere offer. */
export const GOES_AHEAD = /\b(?:let me|i'll|i will) do (?:that|this|it)\b/i;
export const AT_ONCE =
  /\b(?:let me|allow me|now|right away|for you|first|next|going to|about to)\b|(?:\.\.\.|…|:)$/i;
/** How a reply takes an instruction for the rest of the chat. */
export const TAKES_NOTE =
  /^(?:understood|noted|got it|will do|agreed|fair|good (?:point|to know)|makes sense|thanks|thank you|you're welcome)\b/i;
export const SPEAKS_OF_TOOL =
  /\b(?:tools?|mcp|(?:the|a|my) (?:\S+ ){0,2}(?:function|api)(?! (?:name|signature|key|style)))\b|ツール|工具|도구|outil|herramienta|ferramenta|werkzeug|strumento|инструмент/i;
/** The reply to such a prompt is a text for someone else, and speaks in their voice. */
export const ASKS_FOR_TEXT =
  /\b(?:translate|translation|draft|rephrase|rewrite|reword|proofread|role-?play|pretend|repeat after|how (?:do|would) (?:i|you) say|(?:write|compose) (?:\w+ ){0,4}(?:reply|response|message|e-?mail|letter|note|story|poem|dialogue|sentence|title|caption|headline))\b|tradu[icz]|übersetz|翻訳|翻译|переведи/i;
/** With these words after it, a verb means something else. */
export const IDIOM =
  /^see\W*$|^(?:add (?:one|a|an) (?:\w+ )?(?:caveat|thing|point|thought)|turn in|get\w* (?:th\w+ straight|back|started|going|better|to|out|ready|straight|an? error)|see\w* (?:you|myself)|look\w* (?:forward|out)|check\w* (?:back|in\b)|turn\w* (?:it |this )?over|run\w* (?:on|as|in|out|late|with)|(?:read|see)\w* (?:this|that|it) as|add\w* that \w+ \w+|set\w* (?:\w+ )?aside)\b/i;

/** A plural with no article, as in "I'll create branches from main", states a rule. */
export const IN_GENERAL =
  /^ (?!(?:the|th[eo]se|this|that|your|its|all|both|an?|up|for)\b)(?:\w+ )?\w+[^s\W]s\b/;
/** "I'm checking it" says that a look-up is under way, where "I'm seeing two options" does not. */
export const LOOKING_UP =
  /^(?:checking|fetching|searching|retrieving|querying|looking (?:\w+ )?(?:up|into))\b/i;
