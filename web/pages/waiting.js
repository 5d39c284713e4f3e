/** A form that is on its way says so, until the next page comes or the person presses Stop. */
export function waitingScript() {
  const fields = document.querySelectorAll("[data-waiting]");
  let sent;

  function show(form, text) {
    const status = form.querySelector("[role=status]") ?? document.querySelector(".composer [role=status]");
    status.textContent = text;
  }

  /** Whatever is sent from here on is meant as a new request, even with the same values. */
  function reset() {
    if (!sent) return;
    show(sent, "");
    sent = undefined;
    for (const field of fields) field.value = crypto.getRandomValues(new Uint32Array(3)).join("");
  }

  for (const { form, dataset } of fields) {
    form.addEventListener("submit", (event) => {
      // Only the Navigation API reports Stop. Without it the form stays usable, and the server drops a repeat.
      if (sent && globalThis.navigation) return event.preventDefault();
      show(sent = form, dataset.waiting);
    });
  }
  globalThis.navigation?.addEventListener("navigateerror", reset);
  addEventListener("pageshow", ({ persisted }) => persisted && reset());
}
