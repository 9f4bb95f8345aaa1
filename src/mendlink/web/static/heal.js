// Mends a page's dead links in the browser, for a site that has no server of its own:
// <script src="https://links.example.org/static/heal.js" data-site="..." defer></script>
// With data-unlink="false", a dead link that has no remedy stays a link. If anything fails, the page stays as it is.
(() => {
  "use strict";
  const script = document.currentScript;
  const endpoint = new URL("../api/v1/public/mends", script.src);
  const AT_ONCE = 500, MAX_BYTES = 200000, MAX_LENGTH = 16384, MAX_BATCHES = 20;

  // The site's own links go as paths, since the page may be served under another name than the one that is watched.
  function addressOf(element) {
    const written = (element.getAttribute(element.localName === "img" ? "src" : "href") || "").trim();
    if (!written || written.startsWith("#") || written.length > MAX_LENGTH) return null;
    try {
      const url = new URL(written, document.baseURI);
      if (!/^https?:$/.test(url.protocol) || url.username) return null;
      return url.origin === location.origin ? url.href.slice(url.origin.length) : url.href;
    } catch {
      return null;
    }
  }

  function unlink(link) {
    if (link.localName !== "a" || script.dataset.unlink === "false") return;
    if (link.id || link.hasAttribute("name")) link.removeAttribute("href");
    else link.replaceWith(...link.childNodes);
  }

  function mend(element, remedy) {
    if (!remedy.url) return unlink(element);
    const url = new URL(remedy.url, location.origin);
    if (!/^https?:$/.test(url.protocol)) return;
    element.setAttribute(element.localName === "img" ? "src" : "href", url.href);
    for (const [name, value] of Object.entries(remedy.attributes)) {
      if (name.startsWith("data-") && !element.hasAttribute(name)) element.setAttribute(name, value);
    }
    const title = element.getAttribute("title");
    element.setAttribute("title", title ? `${title} (${remedy.note})` : remedy.note);
  }

  function* batches(elements) {
    let batch = [], bytes = 0;
    for (const [field, byAddress] of Object.entries(elements)) {
      for (const address of byAddress.keys()) {
        const size = new URLSearchParams([[field, address]]).toString().length + 1;
        if (batch.length === AT_ONCE || bytes + size > MAX_BYTES) {
          yield batch;
          batch = [], bytes = 0;
        }
        batch.push([field, address]);
        bytes += size;
      }
    }
    if (batch.length) yield batch;
  }

  async function heal() {
    const elements = { links: new Map(), images: new Map() };
    for (const element of document.querySelectorAll("a[href], area[href], img[src]")) {
      const address = addressOf(element), byAddress = element.localName === "img" ? elements.images : elements.links;
      if (address && !byAddress.has(address)) byAddress.set(address, []);
      if (address) byAddress.get(address).push(element);
    }
    for (const batch of [...batches(elements)].slice(0, MAX_BATCHES)) {
      const body = new URLSearchParams([["site", script.dataset.site], ["page", location.pathname], ...batch]);
      const response = await fetch(endpoint, { method: "POST", body, credentials: "omit", referrerPolicy: "no-referrer" });
      if (!response.ok) throw new Error(`the service answers ${response.status}`);
      const answer = await response.json();
      for (const [field, byAddress] of Object.entries(elements)) {
        for (const remedy of answer[field]) byAddress.get(remedy.link).forEach((element) => mend(element, remedy));
      }
    }
  }

  const run = () => heal().catch((error) => console.warn("mendlink left the links as they are:", error));
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", run);
  else run();
})();
