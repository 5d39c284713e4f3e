/** Shows the copy buttons, which are of no use without a script. */
export function copyScript() {
  async function copy(source) {
    try {
      await navigator.clipboard.writeText(source.textContent);
      return "Copied";
    } catch {
      // There is no clipboard over plain HTTP away from loopback.
      getSelection().selectAllChildren(source);
      return "Selected";
    }
  }

  for (const button of document.querySelectorAll("[data-copy]")) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      button.textContent = await copy(document.getElementById(button.dataset.copy));
      setTimeout(() => button.textContent = "Copy", 1500);
    });
  }
}
