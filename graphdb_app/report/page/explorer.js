// Search, filters and the panel beside the map. They work without WebGL. Names are only ever set as text.

(function explore() {
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("data").textContent);
  const [search, colouring, project, from, to, panel] = ["search", "colouring", "project", "from", "to", "panel"].map(byId);
  const [LISTED, MOST_TIES] = [12, 8000];
  const COLOURS = data.palette.length - 1;
  const byInfluence = [...data.names.keys()].sort((one, other) => data.influence[other] - data.influence[one]);
  const allTies = data.ties.from.map((dot, at) => ({ from: dot, to: data.ties.to[at], rank: data.ties.rank[at], active: data.ties.active[at] }));
  allTies.sort((one, other) => one.rank - other.rank);
  const [gone, undrawn] = [new Set(data.gone), new Set(data.undrawn)];
  let selected = null;
  let legendGroup = null;

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const counted = (number, one, many) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
  const groupsOf = (dot) => data.colourings.map((each) => each.names[each.of[dot]]).filter(Boolean);
  const skillsOf = (dot) => (data.skills?.[dot] ?? []).map((skill) => data.skillNames[skill]);
  const teams = data.colourings.find((each) => each.noun === "team");
  const ownNames = data.names.map(plain);
  const words = data.names.map((name, dot) => plain([name, teams?.names[teams.of[dot]], ...skillsOf(dot)].join("\n")));
  const groupOf = (dot) => data.colourings[colouring.value]?.of[dot] ?? (data.members ? dot : -1);

  /** The periods from `from` to `to` as bits; null for all of them. */
  function period() {
    const [first, last] = [from.selectedIndex, to.selectedIndex].sort((one, other) => one - other);
    return first <= 0 && last === data.periods.length - 1 ? null : 2 ** (last + 1) - 2 ** first;
  }

  function update() {
    const [bits, members] = [period(), project.value && new Set(data.projects[project.value].dots)];
    const during = (active) => bits === null || (active & bits) !== 0;
    const shown = byInfluence.filter((dot) => during(data.active[dot]) && (!members || members.has(dot)));
    const visible = new Set(shown);
    const query = plain(search.value.trim());
    const nearness = (dot) => (ownNames[dot] === query) + ownNames[dot].includes(query);
    const found = shown
      .filter((dot) => words[dot].includes(query) && (legendGroup === null || groupOf(dot) === legendGroup))
      .sort((one, other) => nearness(other) - nearness(one));
    let ties = allTies.filter((tie) => during(tie.active) && visible.has(tie.from) && visible.has(tie.to));
    const drawn = (dots) => dots.filter((dot) => !undrawn.has(dot));
    let lit = query ? found : drawn(found);
    if (selected === null) listMatches(found, found.length < data.names.length);
    else {
      describe(selected, allTies.filter((tie) => tie.from === selected && during(tie.active)));
      ties = ties.filter((tie) => tie.from === selected);
      lit = [selected, ...ties.map((tie) => tie.to)];
    }
    const bright = new Set(lit);
    const dots = [...new Set([...lit, ...drawn(shown)])].reverse().map((dot) => ({
      dot,
      faint: !bright.has(dot),
      colour: data.palette[groupOf(dot) >= 0 ? Math.min(groupOf(dot), COLOURS) : COLOURS],
    }));
    ties = ties.filter((tie) => bright.has(tie.from) && bright.has(tie.to)).slice(0, MOST_TIES);
    drawing?.show({ dots, ties, selected, labelled: lit, ink: Math.max(14, Math.min(120, 2400 / Math.sqrt(ties.length))) });
  }

  function select(dot) {
    selected = dot;
    update();
    panel.scrollTop = 0;
    panel.focus({ preventScroll: true });
  }

  function item(dot, note) {
    const name = element("button", { dir: "auto", onclick: () => select(dot) }, data.names[dot]);
    return element("li", {}, name, note ? element("small", {}, note) : "");
  }

  function listMatches(found, narrowed) {
    const note = (dot) => (data.members ? counted(data.members[dot], "person", "people") : groupsOf(dot)[0]);
    const title = narrowed ? `${counted(found.length, data.noun, data.plural)} found` : "Most influential";
    panel.replaceChildren(
      element("h3", {}, title),
      element("small", {}, found.length ? "Choose a name or a dot for more." : "Try fewer letters, or widen the filters."),
      element("ul", {}, ...found.slice(0, LISTED).map((dot) => item(dot, note(dot)))),
    );
  }

  function describe(dot, ties) {
    const part = (title, items, className = "") => (items.length ? [element("h4", {}, title), element("ul", { className }, ...items)] : []);
    const standing = data.members
      ? `${counted(data.members[dot], "person", "people")}, with ${data.influence[dot]}% of all influence.`
      : `${counted(data.degree[dot], "contact", "contacts")} in all, and ${data.influence[dot]} times the average influence.`;
    panel.replaceChildren(
      element("button", { className: "back", onclick: () => select(null) }, "← Back"),
      element("h3", { dir: "auto" }, data.names[dot]),
      element("small", {}, [...groupsOf(dot), ...(gone.has(dot) ? ["Left, or long inactive"] : [])].join(" · ")),
      element("p", {}, standing),
      ...part("Strongest ties", ties.map((tie) => item(tie.to)), "inline"),
      ...part("Skills", skillsOf(dot).map((skill) => element("li", {}, skill)), "inline"),
      ...part("Similar people", (data.similar?.[dot] ?? []).map((other) => item(other)), "inline"),
      ...part("Could meet", (data.suggested?.[dot] ?? []).map(([other, reason]) => item(other, reason))),
    );
  }

  function drawLegend() {
    const names = data.colourings[colouring.value]?.names ?? [];
    const swatch = (group) => element("i", { style: `background:${data.palette[group]}` });
    const buttons = names.slice(0, COLOURS).map((name, group) => element("button", { ariaPressed: "false" }, swatch(group), name));
    buttons.forEach((button, group) => {
      button.onclick = () => {
        legendGroup = legendGroup === group ? null : group;
        buttons.forEach((each, at) => (each.ariaPressed = String(at === legendGroup)));
        refilter();
      };
    });
    const others = names.length > COLOURS || data.colourings[colouring.value]?.of.includes(-1) ? [element("li", {}, swatch(COLOURS), "Others")] : [];
    byId("legend").replaceChildren(...buttons.map((button) => element("li", {}, button)), ...others);
    legendGroup = null;
  }

  function refilter() {
    selected = null;
    update();
  }

  function fill(menu, texts, useful) {
    menu.append(...texts.map((text, at) => new Option(text, at)));
    menu.parentElement.hidden = !useful;
  }

  const drawing = createDrawing(data, select);
  fill(colouring, data.colourings.map((each) => each.noun.replace(/^./, (letter) => letter.toUpperCase())), drawing && data.colourings.length > 1);
  fill(project, data.projects.map((each) => each.name), data.projects.length);
  for (const menu of [from, to]) fill(menu, data.periods, data.periods.length > 1);
  to.selectedIndex = data.periods.length - 1;
  search.oninput = project.onchange = refilter;
  from.onchange = to.onchange = update;
  colouring.onchange = () => {
    drawLegend();
    update();
  };
  search.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    panel.querySelector("li button")?.click();
  };
  panel.onkeydown = (event) => {
    if (event.key !== "Escape") return;
    select(null);
    search.focus();
  };
  for (const link of document.querySelectorAll("[data-dot]")) link.onclick = () => select(Number(link.dataset.dot));
  document.querySelector(".controls").hidden = panel.hidden = false;
  drawLegend();
  update();
})();
