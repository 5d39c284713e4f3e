// Small pages with each client's selectors, written out here so that a slip in the table fails a test.
const MARKUP = {
  openwebui: {
    login: '<input id="email"><input id="password" type="password"><button type="submit">Sign in</button>',
    composer: '<div id="chat-input" contenteditable class="box" style="min-height: 2em"></div>',
    send: '<button id="send-message-button" class="send">Send</button>',
    busy: '<button aria-label="Stop">Stop</button>',
    reply: '<div id="response-content-container"><div role="button">Called with Sapporo</div><p></p></div>',
    notice: '<li data-sonner-toast data-type="error"></li>',
  },
  librechat: {
    login: '<input name="email"><input name="password"><button data-testid="login-button">Continue</button>',
    composer: '<textarea data-testid="text-input" name="text" class="box"></textarea>',
    send: '<button data-testid="send-button" class="send">Send</button>',
    busy: '<button data-testid="stop-generation-button">Stop</button>',
    reply: '<div class="agent-turn"><h2 class="select-none">Sapporo model</h2><p></p></div>',
    notice: '<div role="alert"></div>',
  },
};

export const ACCOUNT = { email: "user@example.com", password: "a password" };

/** Serves one page at every path. `typed` gets each message that the page sends. */
export function servePage(client, options = {}) {
  const typed = [];
  const listener = { hostname: "127.0.0.1", port: 0, onListen() {} };
  const server = Deno.serve(listener, async (request) => {
    if (request.method === "POST") typed.push(await request.text());
    const headers = { "content-type": "text/html; charset=utf-8" };
    if (options.respond) return new Response(await options.respond(request, MARKUP[client]), { headers });
    const settings = JSON.stringify({ ...options, markup: MARKUP[client], account: ACCOUNT });
    const html = `<main></main><script>(${app})(${settings.replaceAll("<", "\\u003c")})</script>`;
    return new Response(html, { headers, status: options.status });
  });
  const url = `http://127.0.0.1:${server.addr.port}/`;
  return { url, typed, [Symbol.asyncDispose]: () => server.shutdown() };
}

function app({ markup, account, login, dialog, history: earlier, without, refusal, pieces, endless }) {
  const main = document.querySelector("main");
  function add(html, text) {
    main.insertAdjacentHTML("beforeend", html);
    const added = main.lastElementChild;
    if (text) (added.querySelector("p") ?? added).textContent = text;
    return added;
  }

  function showLogin() {
    const form = add(`<form>${markup.login}</form>`);
    form.onsubmit = (event) => {
      event.preventDefault();
      if (form[0].value !== account.email || form[1].value !== account.password) {
        return add(markup.notice, "Wrong password");
      }
      form.remove();
      setTimeout(showChat, 200);
    };
  }

  function showChat() {
    if (earlier) add(markup.reply, earlier);
    if (without === "composer") return;
    const box = add(markup.composer);
    if (without !== "send") {
      add(markup.send).onclick = () => refusal ? add(markup.notice, refusal) : send(box);
    }
    if (!dialog) return;
    const cover = add('<div class="modal" style="position: fixed; inset: 0"><button aria-label="Close">x');
    cover.firstChild.onclick = () => cover.remove();
  }

  async function send(box) {
    const text = box.value ?? box.innerText;
    add("<div></div>", text);
    box.value = box.innerText = "";
    await fetch("/", { method: "POST", body: text });
    history.pushState(null, "", "/c/chat-7");
    if (without === "reply") return;
    const [stop, answer] = [add(markup.busy), add(markup.reply).querySelector("p")];
    for (const [index, piece] of (pieces ?? ["14109, Kanagawa"]).entries()) {
      if (index > 0) await new Promise((resolve) => setTimeout(resolve, 1200));
      answer.textContent += piece;
    }
    if (!endless) stop.remove();
  }

  login ? showLogin() : showChat();
}
