// The clipboard, downloads, and dropped files.

/** @param {HTMLElement} control @param {() => string} text */
function copyOnClick(control, text) {
  const label = control.textContent;
  // Unlike navigator.clipboard, this works on a site that has no HTTPS.
  control.addEventListener("click", () => {
    const put = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text());
      event.preventDefault();
    };
    document.addEventListener("copy", put);
    control.textContent = document.execCommand("copy") ? "Copied" : "Not copied";
    document.removeEventListener("copy", put);
    setTimeout(() => (control.textContent = label), 1200);
  });
}

/** @param {(files: File[]) => void} take */
function acceptDrops(take) {
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  const veil = byId("veil");
  // The veil covers the pictures' frame, which would open the file in their place.
  addEventListener("dragenter", (event) => (veil.hidden = !hasFiles(event)));
  veil.addEventListener("dragleave", () => (veil.hidden = true));
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    veil.hidden = true;
    take([...(event.dataTransfer?.files ?? [])]);
  });
}

/** @param {string} name @param {BlobPart} bytes */
function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
