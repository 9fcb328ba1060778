// A Copy button under each snippet.

for (const snippet of document.querySelectorAll("pre.address")) {
  const button = document.createElement("button");
  Object.assign(button, { className: "copy", textContent: "Copy", ariaLive: "polite" });
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(snippet.textContent);
      button.textContent = "Copied";
    } catch {
      // A site on plain http has no clipboard, and a reader can refuse it.
      getSelection().selectAllChildren(snippet);
      button.textContent = "Selected: copy it with your keyboard or menu";
    }
    setTimeout(() => (button.textContent = "Copy"), 4000);
  });
  snippet.after(button);
}
