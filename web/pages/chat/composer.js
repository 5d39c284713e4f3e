/** Enter sends, and a form that is on its way says so and cannot be sent twice. */
export function composerScript() {
  const box = document.querySelector("#chat-input");
  const forms = document.querySelectorAll("form[data-chat]");
  const status = document.querySelector(".composer [role=status]");
  let sending = false;

  function setSending(value) {
    sending = value;
    status.textContent = value ? "Waiting for the reply…" : "";
  }

  box.addEventListener("keydown", (event) => {
    // An input method uses Enter to confirm a word.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    if (box.value.trim()) box.form.requestSubmit();
  });
  for (const form of forms) {
    form.addEventListener("submit", (event) => sending ? event.preventDefault() : setSending(true));
  }
  addEventListener("pageshow", () => {
    setSending(false);
    // On a phone the keyboard would cover the reply.
    if (location.hash === "#latest" && matchMedia("(hover: hover)").matches) {
      box.focus({ preventScroll: true });
    }
  });
}
