// Runs before a page's own scripts. It lets mendlink ask whether the page is still being drawn.
(() => {
  const LONGEST_WAIT_MS = 5000;
  const timers = new Set();
  const { setTimeout, clearTimeout } = window;

  window.setTimeout = (work, delay, ...rest) => {
    const id = setTimeout(work, delay, ...rest);
    if (!(delay > LONGEST_WAIT_MS)) {
      timers.add(id);
      setTimeout(() => timers.delete(id), delay);
    }
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    clearTimeout(id);
  };

  // A script that scrolls to a section may not move a short page at all.
  let hasScrolled = false;
  const { scrollIntoView } = Element.prototype;
  Element.prototype.scrollIntoView = function (...how) {
    hasScrolled = true;
    return scrollIntoView.apply(this, how);
  };

  const shownText = () => {
    const roots = [...document.querySelectorAll("*")].map((each) => each.shadowRoot).filter(Boolean);
    return [document.body?.innerText, ...roots.map((root) => root.textContent)].join("\n").trim();
  };
  const BUSY = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]), " +
    "[class*=spinner i], [class*=skeleton i], [class*=shimmer i], [class~=loading], [class~=loader]";
  const isVisible = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const WAITING = /^(.{1,30}(…|\.\.\.)|(loading|please wait).{0,20})$/im;

  window[Symbol.for("mendlink")] = () => {
    const text = shownText();
    return {
      started_at: performance.timeOrigin,
      is_loading: document.readyState === "loading",
      is_busy: [...document.querySelectorAll(BUSY)].some(isVisible) || (text.length < 500 && WAITING.test(text)),
      is_scrolled: hasScrolled || scrollY > 0,
      timers: timers.size,
      text_length: text.length,
    };
  };
})();
