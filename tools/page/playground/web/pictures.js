// The frame that holds the page of --html.

/** A frame takes longer than an answer, so it waits for a pause in the typing. */
const PAUSE_MS = 120;
const MOST_PLACES_KEPT = 20;

/** In a frame, a page's links lead within it, its text is as large as ours, and it needs no title.
 * A drag that enters the window over a frame is told only to the frame, which passes it on. */
const FRAMED = `<base href="about:srcdoc"><style>
  :root { font-size: max(15px, min(1.4vw, 2.6vh)) }
  body > header, body > footer { display: none }
</style><script>
  ondragenter = ({ dataTransfer }) =>
    dataTransfer.types.includes("Files") && parent.postMessage("files", "*");
</${"script"}>`;

class Pictures {
  frames = byId("pictures");
  timer = 0;
  /** The step and the answers that each page of steps last reported. A frame has no history of its
   * own to keep them in, so ours does. @type {SavedPractice[]} */
  places = history.state ?? [];

  constructor() {
    addEventListener("message", ({ source, data }) => {
      if (source !== this.frames.querySelector("iframe")?.contentWindow) return;
      if (data === "files") byId("veil").hidden = false;
      else this.keep(data);
    });
  }

  /** @param {SavedPractice} place */
  keep(place) {
    const others = this.places.filter(({ fingerprint }) => fingerprint !== place.fingerprint);
    this.places = [place, ...others].slice(0, MOST_PLACES_KEPT);
    history.replaceState(this.places, "");
  }

  /** @param {Uint8Array | undefined} page */
  show(page) {
    const { frames } = this;
    frames.hidden = !page;
    frames.setAttribute("aria-busy", String(Boolean(page)));
    frames.querySelector("iframe[inert]")?.remove();
    clearTimeout(this.timer);
    if (page) this.timer = setTimeout(() => this.load(page), frames.firstChild ? PAUSE_MS : 0);
    else frames.replaceChildren();
  }

  /** A new frame loads behind the old one, and then takes its place. @param {Uint8Array} page */
  load(page) {
    const srcdoc = new TextDecoder().decode(page) + FRAMED;
    const frame = el("iframe", { title: "Pictures", sandbox: "allow-scripts", srcdoc });
    frame.inert = true;
    frame.addEventListener("load", () => {
      for (const place of this.places) frame.contentWindow?.postMessage(place, "*");
      frame.previousSibling?.remove();
      frame.inert = false;
      this.frames.setAttribute("aria-busy", "false");
    });
    this.frames.append(frame);
  }
}
