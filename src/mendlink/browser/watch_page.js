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

  const text = (root) => (root.innerText ?? root.textContent).trim();
  const shadowText = () => [...document.querySelectorAll("*")].reduce((sum, each) => sum + (each.shadowRoot ? text(each.shadowRoot).length : 0), 0);

  window[Symbol.for("mendlink")] = () => ({
    started_at: performance.timeOrigin,
    is_loading: document.readyState === "loading",
    timers: timers.size,
    text_length: document.body ? text(document.body).length + shadowText() : 0,
  });
})();
