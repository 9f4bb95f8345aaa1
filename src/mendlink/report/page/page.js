// Strangers' text enters the page only as text nodes, and only http(s) addresses become links.

const ROWS_AT_ONCE = 100;
const PLACES_AT_FIRST = 3;
const PLACES_AT_ONCE = 500;
const ROWS_IN_PRINT = 5000;
const PLACES_IN_PRINT = 100;

const [search, failing, count, clear, list, more, tools, data] =
  ["search", "failing", "count", "clear", "links", "more", "tools", "data"].map((id) => document.getElementById(id));
const tiles = [...document.querySelectorAll(".tile:enabled")];
const bars = [...document.querySelectorAll(".bar")];

const { causes, sources, editScreens } = JSON.parse(data.textContent);
const links = causes.flatMap((cause) => cause.links.map((link) => ({ url: "", places: [], ...link, cause })));
let matches = [];
let drawn = 0;
let isPrinting = false;

const number = (value) => value.toLocaleString("en");
const isPressed = (button) => button.getAttribute("aria-pressed") === "true";

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function address(url, label = url) {
  if (!/^https?:\/\//.test(url)) return label;
  return Object.assign(element("a", "", label), { href: url, target: "_blank", rel: "noreferrer" });
}

function placeItem([source, line, column, text, written], words) {
  const where = element("code", "", address(sources[source]), line > 0 && `:${line}:${column}`);
  const isSought = written && words.some((word) => folded(written).includes(word));
  const [screen, title] = editScreens[source] ?? [];
  return element(
    "li", "",
    where,
    text && element("q", "", text),
    isSought && element("code", "written", written),
    screen && element("span", "edit", address(screen, `Edit “${title}”`)),
  );
}

function placeList(places, words) {
  const items = element("ul", "places");
  const button = element("button", "quiet");
  const last = element("li", "", button);
  let shown = 0;
  function show(howMany) {
    last.before(...places.slice(shown, shown + howMany).map((place) => placeItem(place, words)));
    shown += howMany;
    button.textContent = `${isPrinting ? "And" : "Show"} ${number(places.length - shown)} more places`;
    if (shown >= places.length) last.remove();
  }
  items.append(last);
  button.addEventListener("click", () => show(PLACES_AT_ONCE));
  const atFirst = isPrinting ? PLACES_IN_PRINT : PLACES_AT_FIRST;
  show(places.length === atFirst + 1 ? places.length : atFirst);
  return items;
}

function row(link, words) {
  const header = element(
    "header", "",
    element("span", "url", address(link.url)),
    link.ms && element("span", "ms", `${number(link.ms)} ms`),
    link.dead && element("span", "tag", "confirmed dead"),
    link.fails && element("span", "tag fails", "fails"),
    link.excuse && element("span", "tag", "excused"),
  );
  const hops = link.redirects?.map(([status, url]) => element("li", "", `↳ ${status} `, element("code", "", address(url))));
  const guesses = link.suggestions?.flatMap((guess, index) => [index > 0 && " or ", element("code", "", address(guess))]);
  return element(
    "article", "link",
    header,
    link.detail && element("p", "", link.detail),
    link.excuse && element("p", "", link.excuse),
    guesses && element("p", "suggestion", ...(link.drifted ? ["The copy from then: ", ...guesses] : ["Did you mean ", ...guesses, "?"])),
    hops && element("ol", "hops", ...hops),
    link.places.length > 0 && placeList(soughtFirst(link.places, words), words),
  );
}

// Without letter case or accents. By way of capitals, ß becomes ss; a final sigma becomes the usual one.
const folded = (text) =>
  text.normalize("NFKD").toUpperCase().toLowerCase().replace(/[\u0300-\u036f]/g, "").replaceAll("ς", "σ");
const placeWords = ([source, , , text, written = ""]) => `${sources[source]} ${text} ${written}`;
const searchWords = () => folded(search.value).split(/\s+/).filter(Boolean);

// Whoever searches for a file wants to see it, not to find it folded away among a link's other places.
function soughtFirst(places, words) {
  if (words.length === 0) return places;
  const isSought = (place) => words.some((word) => folded(placeWords(place)).includes(word));
  return [...places.filter(isSought), ...places.filter((place) => !isSought(place))];
}

function searchable(link) {
  link.searchable ??= folded([
    link.url, link.readable, link.cause.title, link.cause.verdict, link.detail, link.excuse, link.suggestions, link.redirects,
    link.places.map(placeWords),
  ].join(" "));
  return link.searchable;
}

function drawMore(rows = ROWS_AT_ONCE) {
  const words = searchWords();
  const end = Math.min(drawn + rows, matches.length);
  for (; drawn < end; drawn++) {
    const { cause } = matches[drawn];
    if (cause !== matches[drawn - 1]?.cause) {
      list.append(element("h3", cause.verdict, `${cause.title} `, element("b", "", number(cause.found))));
    }
    list.append(row(matches[drawn], words));
  }
  more.hidden = drawn === matches.length;
}

// The chart follows the search and the verdicts, but not its own bars: the others must stay there to be chosen.
function drawChart(found) {
  for (const cause of causes) cause.found = 0;
  for (const link of found) link.cause.found++;
  const most = Math.max(1, ...causes.map((cause) => cause.found));
  for (const bar of bars) {
    const size = causes[bar.dataset.cause].found;
    bar.querySelector("b").textContent = number(size);
    bar.querySelector("rect").setAttribute("width", `${size && Math.max((100 * size) / most, 1.5)}%`);
    bar.classList.toggle("none", size === 0);
  }
}

function update() {
  const words = searchWords();
  const verdicts = tiles.filter(isPressed).map((tile) => tile.dataset.verdict);
  const chosen = bars.filter(isPressed).map((bar) => causes[bar.dataset.cause]);
  const found = links.filter((link) =>
    (link.fails || !failing.checked) &&
    (verdicts.length === 0 || verdicts.includes(link.cause.verdict)) &&
    words.every((word) => searchable(link).includes(word)));
  drawChart(found);
  matches = chosen.length === 0 ? found : found.filter((link) => chosen.includes(link.cause));

  const isFiltered = failing.checked || words.length + verdicts.length + chosen.length > 0;
  const total = `${number(links.length)} ${links.length === 1 ? "link" : "links"}`;
  count.textContent = isFiltered ? `${number(matches.length)} of ${total}` : total;
  clear.hidden = !isFiltered;
  const start = list.parentElement.getBoundingClientRect().top;
  if (start < 0) window.scrollBy(0, start);
  redraw(ROWS_AT_ONCE);
}

function redraw(rows) {
  list.replaceChildren(matches.length > 0 ? "" : element("p", "empty", "No link matches."));
  drawn = 0;
  drawMore(rows);
}

// Paper cannot be scrolled or unfolded, so it gets all that matches. The screen then gets back what it had.
addEventListener("beforeprint", () => {
  if (isPrinting) return;
  const before = { rows: [...list.childNodes], drawn, folded: [...document.querySelectorAll("details:not([open])")] };
  isPrinting = true;
  for (const remark of before.folded) remark.open = true;
  redraw(ROWS_IN_PRINT);
  if (drawn < matches.length) {
    list.append(element("p", "empty", `${number(matches.length - drawn)} more are not printed. Filter the list to print them.`));
  }
  addEventListener("afterprint", () => {
    isPrinting = false;
    for (const remark of before.folded) remark.open = false;
    list.replaceChildren(...before.rows);
    drawn = before.drawn;
    more.hidden = drawn === matches.length;
  }, { once: true });
});

for (const button of [...tiles, ...bars]) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", !isPressed(button));
    update();
  });
}
clear.addEventListener("click", () => {
  for (const button of [...tiles, ...bars]) button.setAttribute("aria-pressed", false);
  search.value = "";
  failing.checked = false;
  update();
  search.focus({ preventScroll: true });
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
search.addEventListener("input", update);
failing.addEventListener("change", update);
more.addEventListener("click", () => drawMore());
new IntersectionObserver(([seen]) => seen.isIntersecting && drawMore(), { rootMargin: "600px" }).observe(more);

tools.hidden = false;
update();
