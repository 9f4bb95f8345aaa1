// Comforts only: every page works without this script.
"use strict";

const POLL_MS = 1500;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// While work is under way, a page has an element marked data-busy, and its data-live parts are kept fresh.
let touched = Boolean(document.querySelector("[role=alert], .secret, .undo")); // A reload would lose them.
document.addEventListener("input", () => (touched = true));
document.addEventListener("submit", () => (touched = true));

async function refresh() {
  if (document.hidden) return setTimeout(refresh, POLL_MS);
  let fresh;
  try {
    const response = await fetch(location.href, { redirect: "manual" });
    if (response.status >= 500) throw new Error(response.statusText);
    // It is not followed here, so that its notice is left for the reader to see.
    if (response.type === "opaqueredirect" && !touched) return location.reload();
    if (!response.ok) return;
    fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return setTimeout(refresh, 4 * POLL_MS);
  }
  const busy = fresh.querySelector("[data-busy]");
  if (!busy && !touched) return location.reload();
  for (const part of all("[data-live]")) {
    const next = fresh.getElementById(part.id);
    const inUse = part.contains(document.activeElement) || part.querySelector("input:checked");
    if (next && !inUse && next.innerHTML !== part.innerHTML) part.replaceChildren(...next.childNodes);
  }
  showSelection();
  if (busy) setTimeout(refresh, POLL_MS);
}
if (document.querySelector("[data-busy]")) setTimeout(refresh, POLL_MS);

// Choosing links for a bulk action.
function showSelection() {
  const bar = document.querySelector(".bulk");
  if (!bar) return;
  const boxes = all("input[name=link]");
  const chosen = boxes.filter((box) => box.checked).length;
  const master = bar.querySelector("[data-select-all]");
  master.hidden = false;
  master.checked = chosen === boxes.length;
  master.indeterminate = chosen > 0 && !master.checked;
  const matching = bar.querySelector("input[name=matching]");
  if (matching) {
    matching.parentElement.hidden = !master.checked;
    matching.checked &&= master.checked;
  }
  bar.querySelector("output").value = matching?.checked ? "All selected" : chosen ? `${chosen} selected` : "Select links";
  const links = matching?.checked ? Number(matching.dataset.total) : chosen;
  for (const button of all("button", bar)) {
    button.disabled = !chosen;
    button.dataset.confirm = (links > 1 && button.dataset.question?.replace("#", links.toLocaleString("en"))) || "";
  }
}
document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-select-all]")) for (const box of all("input[name=link]")) box.checked = target.checked;
  showSelection();
});
addEventListener("pageshow", showSelection);

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// The second click of a double click would repeat the action, and hide the answer to the first.
const RESEND_MS = 3000;
const sentAt = new WeakMap();
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
  if (event.timeStamp - sentAt.get(event.target) < RESEND_MS) event.preventDefault();
  else sentAt.set(event.target, event.timeStamp);
});

for (const button of navigator.clipboard ? all("[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).value);
    button.textContent = "Copied";
  });
}

// Shown here, the exact time of a tooltip is the reader's own.
for (const time of all("time[datetime]")) time.title = new Date(time.dateTime).toLocaleString();
