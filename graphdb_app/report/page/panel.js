"use strict";
// The search box and the panel of details. Names are only ever set as text.

const graphdb = (function () {
  const [search, panel] = ["search", "panel"].map((id) => document.getElementById(id));
  const AT_ONCE = 50;
  // The letters that have no plain form in Unicode.
  const LETTERS = { ł: "l", ø: "o", đ: "d", ð: "d", þ: "th", ß: "ss", æ: "ae", œ: "oe", ı: "i", ħ: "h" };
  let opener = null; // where the keyboard goes back to
  let trail = []; // how to show each view again, the current one last
  let asked = 0; // an answer that comes after a later request is dropped

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  /** Without case, accents and apostrophes. */
  const plain = (text) => text.normalize("NFKD").toLowerCase().replace(/[\p{M}'’‘ʼʻ`]/gu, "").replace(/[^ -~]/g, (each) => LETTERS[each] ?? each);
  const announce = (name, detail) => document.dispatchEvent(new CustomEvent(`graphdb:${name}`, { detail }));

  /** A source that holds all its entries. A whole name comes first, then names, then what else is known. */
  function directory() {
    const known = new Map();
    return {
      add(entries) {
        for (const entry of entries) {
          known.set(entry.key, { entry, name: plain(entry.name), all: plain([entry.name, entry.about, entry.words].join("\n")) });
        }
      },
      details: (key) => known.get(key)?.entry,
      search(text) {
        const words = plain(text).split(/[\s,]+/).filter(Boolean);
        const has = (within) => words.every((word) => within.includes(word));
        const nearness = ({ name }) => (name === words.join(" ")) + has(name.split(/\s+/)) + has(name);
        const found = [...known.values()].filter(({ all }) => has(all)).map((each) => [nearness(each), each.entry]);
        const entries = found.sort(([one], [other]) => other - one).map(([, entry]) => entry);
        return { entries, total: entries.length };
      },
    };
  }

  function link({ key, href, name }) {
    const made = element("a", { href: href ?? "#panel", dir: "auto" }, name);
    if (href === undefined) made.dataset.open = key;
    return made;
  }

  function fill(title, about, ...content) {
    const back = trail.length > 1 ? element("button", { onclick: goBack }, "← Back") : "";
    const shut = element("button", { className: "close", ariaLabel: "Close", onclick: close }, "×");
    panel.replaceChildren(element("div", { className: "bar" }, back, shut), element("h3", { dir: "auto" }, title), element("small", {}, about), ...content);
    panel.hidden = false;
    panel.scrollTop = 0;
  }

  function goBack() {
    trail.pop();
    trail.at(-1)();
    panel.focus({ preventScroll: true });
  }

  function display(entry) {
    const piece = (each) => (typeof each === "string" ? each : link(Array.isArray(each) ? { key: each[0], name: each[1] } : each));
    const part = ({ title, lines, inline }) => [
      element("h4", {}, title),
      element("ul", { className: inline ? "inline" : "" }, ...lines.map((line) => element("li", {}, ...line.map(piece)))),
    ];
    const show = () => {
      fill(entry.name, entry.about ?? "", ...entry.parts.flatMap(part));
      announce("open", entry);
    };
    asked++;
    if (panel.hidden) opener ??= document.activeElement;
    trail.push(show);
    show();
    panel.focus({ preventScroll: true });
  }

  /** Shows entries to choose from, a part at a time. The keyboard stays where it is. */
  function list({ entries, total }) {
    const item = (entry) => element("li", {}, link(entry), element("small", {}, entry.about ?? ""));
    const show = () => {
      const items = element("ul", { className: "found" }, ...entries.slice(0, AT_ONCE).map(item));
      const more = element("button", { className: "more", hidden: entries.length <= AT_ONCE }, "Show more");
      more.onclick = () => {
        const from = items.children.length;
        items.append(...entries.slice(from, from + 10 * AT_ONCE).map(item));
        items.children[from].firstChild.focus();
        more.hidden = items.children.length === entries.length;
      };
      const hint = total > entries.length ? `These are the first ${entries.length}. Type more to narrow them.` : "";
      fill(`${total.toLocaleString("en")} found`, total ? hint : "Try fewer letters.", items, more);
      document.getElementById("spoken").textContent = `${total} found`;
      announce("found", entries);
    };
    opener = document.activeElement;
    trail = [show];
    show();
  }

  async function open(key, name = "Not found") {
    const request = ++asked;
    const entry = await graphdb.source.details(key);
    if (request === asked) display(entry ?? { key, name, about: "This page holds no details of them.", parts: [] });
  }

  function close() {
    const hadFocus = panel.contains(document.activeElement);
    asked++;
    [panel.hidden, trail] = [true, []];
    if (hadFocus) (opener?.isConnected && opener !== document.body ? opener : search).focus({ preventScroll: true });
    opener = null;
    announce("close");
  }

  async function find() {
    if (!search.value.trim()) return close();
    const request = ++asked;
    const found = await graphdb.source.search(search.value);
    if (request === asked) list(found);
  }

  search.oninput = find;
  search.onkeydown = async (event) => {
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    await find();
    panel.querySelector(".found a")?.[event.key === "Enter" ? "click" : "focus"]();
  };
  panel.onkeydown = (event) => {
    const item = event.target.closest(".found li");
    if (!item || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    (event.key === "ArrowDown" ? item.nextSibling?.firstChild : (item.previousSibling?.firstChild ?? search))?.focus();
  };
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || panel.hidden) return;
    event.preventDefault(); // or it would also empty the search box
    close();
  });

  /** Opens the closed parts around what a link leads to, and inside it if it is a project. */
  function reveal(hash) {
    const target = document.getElementById(hash.slice(1));
    for (let part = target?.closest("details"); part; part = part.parentElement.closest("details")) part.open = true;
    if (target?.matches("article")) for (const part of target.querySelectorAll("details")) part.open = true;
    return target;
  }

  document.addEventListener("click", (event) => {
    const clicked = event.target.closest("[data-open], a[href^='#']");
    if (!clicked) return;
    if (clicked.dataset.open === undefined) return reveal(clicked.hash);
    event.preventDefault();
    if (!panel.contains(clicked)) [opener, trail] = [clicked, []];
    graphdb.open(clicked.dataset.open, clicked.textContent);
  });
  addEventListener("hashchange", () => reveal(location.hash)?.scrollIntoView());
  reveal(location.hash)?.scrollIntoView();

  let shut = [];
  addEventListener("beforeprint", () => (shut = [...document.querySelectorAll("details:not([open])")]).forEach((part) => (part.open = true)));
  addEventListener("afterprint", () => shut.forEach((part) => (part.open = false)));

  const own = directory();
  own.add(JSON.parse(document.getElementById("directory")?.textContent ?? "[]"));
  search.parentElement.hidden = false;
  return { source: own, own, open, close, display, list, element };
})();
