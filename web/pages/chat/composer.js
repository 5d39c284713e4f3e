/** Enter sends, and a message of spaces is held back as an empty one is. */
export function composerScript() {
  const box = document.querySelector("#chat-input");

  box.addEventListener("input", () => box.setCustomValidity(box.value.trim() ? "" : "Type a message."));
  box.addEventListener("keydown", (event) => {
    // An input method uses Enter to confirm a word.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    if (box.value.trim()) box.form.requestSubmit();
  });
  addEventListener("pageshow", () => {
    // On a phone the keyboard would cover the reply.
    if (location.hash === "#latest" && matchMedia("(hover: hover)").matches) {
      box.focus({ preventScroll: true });
    }
  });
}
