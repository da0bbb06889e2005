// The report, live: search and the panel ask the server, and each view has its own address. All HTML that is put in
// here comes from the server's templates, which escape users' text.

const live = (function () {
  const byId = (id) => document.getElementById(id);
  const { element } = graphdb;
  const [view, home] = [byId("view"), document.title];
  const asks = byId("views").dataset.asks === "yes";
  const STATUS_EVERY = 15000;
  let showing = new AbortController();
  let shownQuery = "";
  let lit = null; // the dots of the people in the view
  let stamp = null;

  /** Rejects with a message that can be shown. */
  async function request(address, options) {
    const reply = await fetch(address, options).catch((error) => {
      throw error.name === "AbortError" ? error : new Error("The server cannot be reached.");
    });
    if (reply.status === 401) location.reload(); // which asks for a token, and keeps the address
    if (reply.ok) return reply;
    const said = await reply.json().catch(() => ({})); // a proxy's own error page is no JSON
    throw new Error(said.error ?? `The server answered with ${reply.status}.`);
  }

  const json = async (address, options) => (await request(address, options)).json();
  const post = (name, options) => json(`api/${name}`, { method: "POST", body: JSON.stringify(options ?? {}) });
  const query = (key, ...values) => new URLSearchParams(values.map((value) => [key, value]));
  const suggestions = (text) => json(`page/suggestions?${query("text", text)}`);
  const failure = (error) => element("p", { className: "missing" }, error.message);

  async function fill(place, address, signal) {
    try {
      place.innerHTML = await (await request(address, { signal })).text();
    } catch (error) {
      if (!signal.aborted) place.replaceChildren(failure(error));
    }
    place.ariaBusy = "false";
  }

  /** The view that the address names, or the overview. */
  async function show({ focus = "h2" } = {}) {
    showing.abort();
    const { signal } = (showing = new AbortController());
    shownQuery = location.search;
    const [kind] = new URLSearchParams(shownQuery).keys();
    for (const link of byId("views").children) link.ariaCurrent = link.search === (kind ? `?${kind}=` : "") ? "page" : null;
    document.body.classList.toggle("asking", Boolean(kind));
    view.hidden = !kind;
    graphdb.show((lit = null));
    if (!kind) return void (document.title = home);
    view.ariaBusy = "true";
    await fill(view, `page/view${shownQuery}`, signal);
    if (signal.aborted) return;
    document.title = [view.querySelector("h2")?.textContent, home].filter(Boolean).join(" · ");
    view.querySelector(focus)?.focus({ preventScroll: true });
    introduce(view.querySelector("[data-about]"));
    await Promise.all([...view.querySelectorAll("[data-table]")].map((place) => fill(place, place.dataset.table, signal)));
    await lightUp(signal).catch(() => {}); // the tables are whole without the map
  }

  async function introduce(place) {
    const entry = place && (await json(`page/details?${query("key", place.dataset.about)}`).catch(() => null));
    if (!entry) return;
    const words = (line) => line.map((piece) => (typeof piece === "string" ? piece : piece[1])).join("");
    place.append(element("small", {}, entry.about), ...(entry.parts[0]?.lines ?? []).map((line) => element("p", {}, words(line))));
  }

  async function lightUp(signal) {
    const people = new Set([...view.querySelectorAll("[data-people]")].flatMap((each) => JSON.parse(each.dataset.people)));
    if (!people.size) return;
    lit = { dots: await json(`page/dots?${query("person", ...[...people].slice(0, 100))}`, { signal }), fit: true };
    graphdb.show(lit);
  }

  function go(address, options) {
    history.pushState(null, "", address);
    graphdb.close();
    scrollTo(0, 0);
    return show(options);
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || link.pathname !== location.pathname) return;
    if (link.getAttribute("href").startsWith("#")) return;
    event.preventDefault();
    go(link.href, { focus: link.closest(".adding, .chosen") ? ".adding input" : "h2" });
  });
  addEventListener("popstate", () => location.search !== shownQuery && show());

  // Adding a person or a skill to a view that takes several.
  async function offer(form) {
    const input = form.querySelector("input");
    const [text, { kind, adds }] = [input.value, form.dataset];
    const found = text.trim() ? await suggestions(text).catch((error) => error) : { entries: [] };
    if (text !== input.value) return;
    const link = (entry) => element("a", { href: `${form.dataset.query.replace(/^\?\w+=$/, "?")}&${query(kind, entry.key)}`.replace("?&", "?") }, entry.name);
    const items = (found.entries ?? []).filter((entry) => entry.kind === adds).slice(0, 8).map((entry) => [link(entry), " ", element("small", {}, entry.about)]);
    if (text.trim() && !items.length) items.push([element("small", {}, found.message ?? "Nothing has that name.")]);
    form.querySelector("ul").replaceChildren(...items.map((item) => element("li", {}, ...item)));
  }
  view.addEventListener("input", ({ target }) => target.form?.matches(".adding") && offer(target.form));
  view.addEventListener("submit", async (event) => {
    const form = event.target;
    event.preventDefault();
    if (form.matches(".filtering")) return go(`?${new URLSearchParams(new FormData(form))}`, { focus: "input" });
    await offer(form);
    form.querySelector("a")?.click();
  });

  /** One at a time, since a browser has few connections and a section may take a while. */
  async function addSections() {
    for (const place of document.querySelectorAll("section[data-later]")) {
      try {
        let reply;
        do reply = await request(`page/section/${place.id}`);
        while (reply.status === 202);
        place.outerHTML = await reply.text();
      } catch (error) {
        place.append(failure(error));
        continue;
      }
      if (location.hash === `#${place.id}` && !scrollY) byId(place.id)?.scrollIntoView();
      if (place.id === "map") document.head.append(element("script", { src: "files/deck.js", onload: graphdb.startMap, onerror: graphdb.startMap }));
    }
  }

  async function showFreshness() {
    const [line, button] = byId("freshness").children;
    const status = await json("api/status").catch((error) => ({ unknown: error.message }));
    const at = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    const failed = status.unknown ?? (!status.reachable ? "The database is not running." : status.last_sync_failed && `The sync of ${at(status.last_sync)} failed. ${status.error ?? ""}`);
    const parts = [
      status.newest_event && `The newest event is from ${status.newest_event}.`,
      !failed && (status.last_sync ? `Synced ${at(status.last_sync)}.` : "Never synced."),
      status.syncing ? "A sync is under way." : status.next_sync && `Next sync ${at(status.next_sync)}.`,
    ];
    const text = parts.filter(Boolean).join(" ");
    if (line.textContent !== (failed ? `${failed} ` : "") + text) line.replaceChildren(failed ? element("span", { className: "failed" }, `${failed} `) : "", text);
    button.hidden = status.role !== "owner";
    button.disabled = status.syncing;
    stamp ??= status.data;
    if (status.data && status.data !== stamp) byId("newer").hidden = false;
    return status;
  }

  byId("freshness").querySelector("button").onclick = async () => {
    await post("sync").catch(() => {}); // if one is under way already, the line says so
    while ((await showFreshness()).syncing) await new Promise((resolve) => setTimeout(resolve, 2000));
  };
  byId("newer").querySelector("button").onclick = () => location.reload();

  if (asks) {
    byId("search").placeholder = "Person, path, topic, project or task";
    graphdb.source = {
      search: (text) => suggestions(text).catch((error) => ({ entries: [{ href: shownQuery || "./", name: error.message }], total: 0 })),
      details: (key) => json(`page/details?${query("key", key)}`).catch((error) => ({ key, name: "Not shown", about: error.message, parts: [] })),
    };
  }
  document.addEventListener("graphdb:close", () => graphdb.show(lit));
  show();
  addSections();
  showFreshness();
  setInterval(() => document.hidden || showFreshness(), STATUS_EVERY);
  return { post, show, showFreshness };
})();
