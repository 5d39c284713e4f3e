/** Asks MediaWiki for an article, and cuts it as tools/wikipedia/sections.ts does. A test compares the two. */
export function wikiPanelScript() {
  const part = (name) => document.querySelector(`[data-testid=pages-wiki-${name}]`);
  const [article, status] = [part("article"), part("status")];
  let sections = [];
  let latest;

  function headingOf(line) {
    const text = line.trimEnd();
    let level = 0;
    while (level < 6 && text[level] === "=" && text.at(-1 - level) === "=") level++;
    const heading = text.slice(level, -level).trim();
    return /[^=]/.test(heading) ? { heading, level } : undefined;
  }

  function cut({ title, extract }) {
    const raw = extract.split(/\r\n?|\n/);
    const headings = raw.map(headingOf);
    const lines = raw.map((line, at) => headings[at] ? label(headings[at]) : line);
    const inner = headings.flatMap((found, start) => {
      if (!found) return [];
      const end = headings.findIndex((next, at) => at > start && next?.level <= found.level);
      return { ...found, body: lines.slice(start + 1, end === -1 ? undefined : end).join("\n").trim() };
    });
    return [{ heading: title, level: 1, body: lines.join("\n").trim() }, ...inner];
  }

  function label({ heading, level }) {
    return `${"#".repeat(level)} ${heading}`;
  }

  async function load(title, lang) {
    // The code becomes part of a host name, and the API reads "|" as a separator of titles.
    if (!/^[a-z]{2}[a-z0-9]*(-[a-z0-9]+)*$/.test(lang)) {
      throw new Error('Give a language code, such as "en" or "ja".');
    }
    if (!title || title.includes("|")) throw new Error('Give the title of one article, such as "Yokohama".');
    const host = `${lang}.wikipedia.org`;
    const query = "action=query&format=json&formatversion=2&prop=extracts&explaintext=1&exsectionformat=wiki";
    const url = `https://${host}/w/api.php?${query}&redirects=1&origin=*&${new URLSearchParams({
      titles: title,
    })}`;
    const response = await fetch(url, { signal: AbortSignal.timeout(10_000) }).catch(() => {
      throw new Error(`Cannot reach ${host}. Check the language code and your connection.`);
    });
    if (!response.ok) throw new Error(`${host} answered HTTP ${response.status}. Try again later.`);
    const reply = await response.json().catch(() => undefined);
    if (!reply || reply.error) {
      throw new Error(
        `${host} gave no article: ${reply?.error?.info ?? "the reply is not JSON"}. Try again later.`,
      );
    }
    const [page] = Object.values(reply.query?.pages ?? {});
    if (typeof page?.extract === "string") return page;
    throw new Error(
      `There is no ${host} article named "${title}". Check the spelling, the capitals and the language.`,
    );
  }

  function showSection() {
    const { body } = sections[part("heading").selectedIndex];
    part("extract").textContent = body || "This section has no plain text. Pick another heading.";
  }

  function showArticle(page, lang) {
    sections = cut(page);
    part("canonical").textContent = page.title;
    part("source").href = `https://${lang}.wikipedia.org/wiki/${encodeURIComponent(page.title)}`;
    part("heading").replaceChildren(
      ...sections.map((section) => new Option(label(section), section.heading)),
    );
    showSection();
    article.hidden = false;
  }

  part("heading").addEventListener("change", showSection);
  part("fetch").form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const lang = part("lang").value.trim().toLowerCase() || "en";
    article.hidden = part("error").hidden = true;
    status.textContent = "Asking Wikipedia…";
    const asked = latest = load(part("title").value.trim(), lang).catch((error) => error);
    const outcome = await asked;
    if (asked !== latest) return;
    status.textContent = "";
    if (!(outcome instanceof Error)) return showArticle(outcome, lang);
    part("error").textContent = outcome.message;
    part("error").hidden = false;
  });
  // The Python lab's report was also linked to in this way.
  if (new URLSearchParams(location.search).get("view") === "wiki") location.replace("#wiki");
}
