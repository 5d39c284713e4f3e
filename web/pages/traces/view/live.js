/** Keeps the parts of a page that have `data-live` up to date, by fetching the page again. */
export function liveScript() {
  const WAIT_MS = { soon: 30, later: 1000, most: 30_000 };
  const byId = (id) => document.getElementById(id);
  const served = new Map(
    [...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]),
  );
  let isPaused = false;
  let isPressed = false;
  let timer;
  let latest = 0;

  function localTimes() {
    for (const time of document.querySelectorAll("time")) {
      const date = new Date(time.dateTime);
      const isToday = date.toDateString() === new Date().toDateString();
      time.textContent = date.toLocaleString([], {
        dateStyle: isToday ? undefined : "medium",
        timeStyle: "medium",
      });
    }
  }

  function showMarks(root) {
    for (const pre of root.querySelectorAll("details[open] pre")) {
      const mark = pre.querySelector("mark");
      if (mark && mark.offsetTop > pre.clientHeight - 60) {
        pre.scrollTop = mark.offsetTop - pre.clientHeight / 3;
      }
    }
  }

  function openHop(hash = "") {
    let fold = byId(hash.slice(1))?.closest("details");
    for (; fold; fold = fold.parentElement.closest("details")) fold.open = true;
  }

  function replace(fresh) {
    const part = byId(fresh.id);
    const focused = document.activeElement;
    if (part?.dataset.poll) part.dataset.poll = fresh.dataset.poll;
    // A list that changed under a press, or a menu under a choice, would take the click elsewhere.
    if (!part || served.get(fresh.id) === fresh.innerHTML || isPressed || part === focused) return;
    served.set(fresh.id, fresh.innerHTML);
    const opened = [...part.querySelectorAll("details[open]")].map(({ id }) => id);
    const focusId = part.contains(focused) && focused.closest("[id]").id;
    part.replaceWith(fresh);
    for (const id of opened) byId(id)?.setAttribute("open", "");
    if (focusId) (byId(focusId)?.querySelector("summary") ?? byId(focusId))?.focus({ preventScroll: true });
    localTimes();
  }

  async function refresh() {
    const [own, began] = [++latest, performance.now()];
    const response = await fetch(location.href, { headers: { accept: "text/html" } }).catch(() => {});
    const text = await response?.text().catch(() => {});
    if (own !== latest) return;
    // The page itself says that its turn has gone, or asks for the token.
    if (response?.status === 404 || response?.status === 401) return location.reload();
    const isUp = Boolean(text && response.ok);
    if (byId("offline")) byId("offline").hidden = isUp;
    if (isUp) {
      new DOMParser().parseFromString(text, "text/html").querySelectorAll("[data-live]").forEach(replace);
    }
    // A long turn that is still growing is judged afresh each time, which must not keep the lab busy.
    const rest = Math.min((performance.now() - began) * 4, WAIT_MS.most);
    schedule(!isUp ? WAIT_MS.later : document.querySelector("[data-poll=later]") ? rest : 0);
  }

  function schedule(atLeast = 0) {
    clearTimeout(timer);
    const wait = WAIT_MS[document.querySelector("[data-poll]")?.dataset.poll];
    if (wait && !isPaused && !document.hidden) timer = setTimeout(refresh, Math.max(wait, atLeast));
  }

  const form = byId("filter");
  form?.addEventListener("input", () => {
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value !== ""));
    history.replaceState(null, "", `${form.action}${query.size > 0 ? "?" : ""}${query}`);
    latest++;
    clearTimeout(timer);
    timer = setTimeout(refresh, 150);
  });
  const pause = byId("pause");
  if (pause) pause.hidden = false;
  pause?.addEventListener("click", () => {
    isPaused = pause.classList.toggle("paused");
    pause.textContent = isPaused ? "Paused" : "Live";
    latest++;
    schedule();
  });
  addEventListener("pointerdown", ({ target }) => isPressed = target.closest?.("a, summary") != null);
  for (const name of ["pointerup", "pointercancel", "contextmenu"]) {
    addEventListener(name, () => isPressed = false);
  }
  addEventListener("visibilitychange", () => schedule());
  addEventListener("click", ({ target }) => openHop(target.closest("a.arrow")?.hash));
  addEventListener("toggle", ({ target }) => showMarks(target), true);
  localTimes();
  openHop(location.hash);
  showMarks(document);
  schedule();
}
