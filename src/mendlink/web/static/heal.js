// Mends a page's dead links in the browser, for a site that has no server of its own:
// <script src="https://links.example.org/static/heal.js" data-site="..." defer></script>
// With data-unlink="false", a dead link that has no remedy stays a link. If anything fails, the page stays as it is.
(() => {
  "use strict";
  const script = document.currentScript;
  const endpoint = new URL("../api/v1/public/mends", script.src);
  const AT_ONCE = 500, MAX_BYTES = 200000, MAX_LENGTH = 16384, MAX_BATCHES = 20;

  // The rules of extract/controls.py and heal/rewrite/buttons.py, as [attribute, value]. A GET says nothing about a button.
  const BUTTONS = [
    [/^(data|up)-([\w-]+-)?(method|verb)$/, /^\s*(post|put|patch|delete)\s*$/i],
    [/^(data-)?(hx|ic)-(post|put|patch|delete)(-to|-from)?$|confirm|^aria-(expanded|pressed)$/, /^/],
    [/^class$/, /(^|[\s_-])(danger|destructive|(submit)?delete|trash)($|[\s_-])/i],
    [/^class$|click/, /confirm/i],
    [/^role$/, /(^|\s)(button|tab|switch|checkbox|radio)($|\s)/i],
    [/^(data-)?(hx-get|ng-click|wire:click.*|phx-click)$|click.*\.prevent/, /^(?!false$)/],
    [/^data-(remote|ajax|request|turbo-stream|(bs-)?dismiss)$|^aria-(haspopup|controls)$/, /^(?!false$)/],
    [/^data-(bs-)?toggle$/, /^(?!tooltip$)/],
    [/^on(click|mousedown|mouseup)$|^(@|v-on:|x-on:)click/, /\breturn\b(?!\s*true\b)|preventDefault|returnValue|\.submit\(|PostBack/],
    [/^class$/, /ajax/i],
    [/^data-action$/, /#/],
  ];
  // A script may have bound itself to a link by any other attribute, so such a link to the site itself is not unlinked.
  const PLAIN = /^(href|hreflang|lang|dir|name|rel|style|target|title|type|download)$/;
  // The patterns of heal/middleware/privacy.py.
  const ANONYMOUS_COOKIE = new RegExp(
    "^(?:_ga|_gid|_gat|_gac|_gcl|_fbp|_fbc|_pk|_clck|_clsk|_ym|_pin|_ttp|_tt|_rdt|_scid|_vwo|_vis_opt|_dd_s" +
    "|_parsely|_shopify_[sy]|_sp|_cs|_mkto_trk|ajs|amp|mp|ph|sbjs|tk|ai|s_(?:cc|sq|vi|fid|ecid)|amcvs?|utag|fpid" +
    "|fplc|nmstat)(?:$|[_.])|^(?:__utm|_hj|_uet|__hs|hubspotutk|__gads|__gpi|__eoi|__qca|_cb$|_chartbeat|mtm_" +
    "|optimizely|__stripe_|intercom-(?:id|device)|optanon|cookieyes|cookielaw|cmplz|borlabs|didomi|_iub|usprivacy" +
    "|fcnec|klaro|cc_cookie|tarteaucitron|__cf|_cfuvid|cf_clearance|awsalb(?:tg)?(?:cors)?$|awselb|arraffinity" +
    "|bigipserver|incap_ses|visid_incap|ak_bmsc|bm_s[vz]|_abck|datadome|wordpress_test_cookie)|consent|gdpr" +
    "|cookie.?(?:notice|banner|policy|pref|control)|[cx]srf|antiforgery|user.?(?:lang|locale|theme)", "i");
  const SIGN_IN_COOKIE = new RegExp(
    "sess|auth|token|jwt|log(?:ged)?.?in|signed.?in|remember|identity|user|member|account|admin|staff|passw" +
    "|postpass|(?:^|[^a-z])(?:s?sid|uid|sso)(?:$|[^a-z])", "i");
  const SIGN_OUT = /(^|[/=])(log|sign)[-_]?(out|off)(\.php|\.aspx)?\/?($|[?&#])/i;

  function isButton(element) {
    const matches = ({ name, value }) => BUTTONS.some(([names, values]) => names.test(name) && values.test(value));
    return element.localName !== "img" && [...element.attributes].some(matches);
  }

  // Links are checked as an anonymous visitor. A script cannot read most session cookies, so the page is asked too.
  function isSignedIn() {
    const cookies = document.cookie.split("; ").map((cookie) => cookie.split("="));
    const signsOut = (element) => {
      const written = element.getAttribute("href") ?? element.getAttribute("action");
      return SIGN_OUT.test(written) && element.getClientRects().length > 0;
    };
    return (
      cookies.some(([name, value]) => value && SIGN_IN_COOKIE.test(name) && !ANONYMOUS_COOKIE.test(name)) ||
      document.querySelector("body.logged-in, body.user-logged-in, body.signed-in, #wpadminbar") !== null ||
      [...document.querySelectorAll("a[href], form[action]")].some(signsOut)
    );
  }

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

  function unlink(link, address) {
    if (link.localName !== "a" || script.dataset.unlink === "false") return;
    if (address.startsWith("/") && !link.getAttributeNames().every((name) => PLAIN.test(name))) return;
    if (link.id || link.hasAttribute("name")) link.removeAttribute("href");
    else link.replaceWith(...link.childNodes);
  }

  function mend(element, remedy) {
    if (!remedy.url) return unlink(element, remedy.link);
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
    if (isSignedIn()) return;
    const elements = { links: new Map(), images: new Map() };
    for (const element of document.querySelectorAll("a[href], area[href], img[src]")) {
      if (isButton(element)) continue;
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
