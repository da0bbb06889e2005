// The map's filters, and what it lights up. It follows the panel, and all but the drawing works without WebGL.

(function explore() {
  const byId = (id) => document.getElementById(id);
  const { element } = graphdb;
  const MOST_TIES = 8000;
  let wanted = null; // what to light up: people by key, or dots. `one` is shown with its ties, and `fit` zooms in
  let update = () => {};

  function light(next) {
    wanted = next;
    update();
  }

  graphdb.show = light;
  document.addEventListener("graphdb:open", ({ detail }) => light({ people: [detail.key], dots: detail.dots, one: true }));
  document.addEventListener("graphdb:found", ({ detail }) => light({ people: detail.map(({ key }) => key), dots: detail.flatMap(({ dots }) => dots ?? []) }));
  document.addEventListener("graphdb:close", () => light(null));

  graphdb.startMap = function () {
    if (!byId("data")) return;
    const data = JSON.parse(byId("data").textContent);
    const [colouring, group, project, from, to] = ["colouring", "group", "project", "from", "to"].map(byId);
    const COLOURS = data.palette.length - 1;
    const keys = data.keys ?? data.names.map((_, dot) => `group-${dot}`);
    const dotOf = new Map(keys.map((key, dot) => [key, dot]));
    const allTies = data.ties.from.map((dot, at) => ({ from: dot, to: data.ties.to[at], rank: data.ties.rank[at], active: data.ties.active[at] }));
    allTies.sort((one, other) => one.rank - other.rank);
    const [gone, undrawn] = [new Set(data.gone), new Set(data.undrawn)];
    const groups = () => data.colourings[colouring.value];
    const groupOf = (dot) => groups()?.of[dot] ?? (data.members ? dot : -1);
    const capitalised = (text) => text.replace(/^./, (letter) => letter.toUpperCase());
    const size = (dot) => `${capitalised(data.noun)} of ${data.members[dot].toLocaleString("en")}`;
    const groupEntry = (dot) => {
      const lines = allTies.filter((tie) => tie.from === dot).map((tie) => [[keys[tie.to], data.names[tie.to]]]);
      return { key: keys[dot], name: data.names[dot], about: size(dot), parts: lines.length ? [{ title: "Strongest ties", lines, inline: true }] : [] };
    };
    const groupEntries = data.members ? data.order.map(groupEntry) : [];
    graphdb.own.add(groupEntries);
    const choose = (dot) => (dot === null ? graphdb.close() : data.members ? graphdb.display(groupEntries[dot]) : graphdb.open(keys[dot]));

    /** Whether something was active in the chosen periods, which are the bits of a number. */
    function during(active) {
      const [first, last] = [from.selectedIndex, to.selectedIndex].sort((one, other) => one - other);
      return (first <= 0 && last === data.periods.length - 1) || (active & (2 ** (last + 1) - 2 ** first)) !== 0;
    }

    function filtered() {
      const members = project.value && new Set(data.projects[project.value].dots);
      return data.order.filter((dot) => during(data.active[dot]) && (!members || members.has(dot)));
    }

    const inGroup = (dot) => group.value === "" || groupOf(dot) === Number(group.value);
    const drawn = (dots) => dots.filter((dot) => !undrawn.has(dot));

    update = function () {
      const shown = filtered();
      const asked = new Set([...(wanted?.people ?? []).map((key) => dotOf.get(key)), ...(wanted?.dots ?? [])]);
      asked.delete(undefined);
      const selected = wanted?.one && asked.size === 1 ? [...asked][0] : null;
      let ties = allTies.filter((tie) => during(tie.active));
      let lit = asked.size ? [...asked] : drawn(shown).filter(inGroup);
      if (selected !== null) {
        ties = ties.filter((tie) => tie.from === selected);
        lit = [selected, ...ties.map((tie) => tie.to)];
      }
      const bright = new Set(lit);
      // A chosen group beyond the palette takes its first colour, as all others are faint.
      const shade = (dot) => (groupOf(dot) >= 0 && groupOf(dot) < COLOURS ? groupOf(dot) : group.value !== "" && inGroup(dot) ? 0 : COLOURS);
      const dots = [...new Set([...lit, ...drawn(shown)])].reverse().map((dot) => ({ dot, faint: !bright.has(dot), gone: gone.has(dot), colour: data.palette[shade(dot)] }));
      ties = ties.filter((tie) => bright.has(tie.from) && bright.has(tie.to)).slice(0, MOST_TIES);
      byId("stage").dataset.lit = lit.length;
      drawing?.show({ dots, ties, selected, labelled: lit, framed: wanted?.fit && asked.size ? lit : null, ink: Math.max(14, Math.min(120, 2400 / Math.sqrt(ties.length))) });
    };

    /** A team or a project is also listed, for the keyboard and for where the map cannot be drawn. */
    function refilter() {
      for (const button of byId("legend").querySelectorAll("button")) button.ariaPressed = String(button.value === group.value);
      if (group.value === "" && project.value === "") return graphdb.close();
      const about = (dot) => (data.members ? size(dot) : groups()?.names[groupOf(dot)]);
      const entries = filtered().filter(inGroup).map((dot) => ({ key: keys[dot], name: data.names[dot], about: about(dot) }));
      graphdb.list({ entries, total: entries.length });
    }

    function recolour() {
      const names = groups()?.names ?? [];
      const swatch = (at) => element("i", { style: `background:${data.palette[at]}` });
      const toggle = (at) => {
        group.value = group.value === String(at) ? "" : at;
        refilter();
      };
      const buttons = names.slice(0, COLOURS).map((name, at) => element("button", { value: at, ariaPressed: "false", onclick: () => toggle(at) }, swatch(at), name));
      const others = names.length > COLOURS || groups()?.of.includes(-1) ? [element("li", {}, swatch(COLOURS), "Others")] : [];
      byId("legend").replaceChildren(...buttons.map((button) => element("li", {}, button)), ...others);
      byId("group-noun").textContent = capitalised(groups()?.noun ?? "");
      group.replaceChildren(new Option("All", ""));
      fill(group, names, names.length);
    }

    function fill(menu, texts, useful) {
      menu.append(...texts.map((text, at) => new Option(text, at)));
      menu.parentElement.hidden = !useful;
    }

    const drawing = createDrawing(data, choose);
    fill(colouring, data.colourings.map((each) => capitalised(each.noun)), data.colourings.length > 1);
    fill(project, data.projects.map((each) => each.name), data.projects.length);
    for (const menu of [from, to]) fill(menu, data.periods, data.periods.length > 1);
    to.selectedIndex = data.periods.length - 1;
    group.onchange = project.onchange = from.onchange = to.onchange = refilter;
    colouring.onchange = () => {
      recolour();
      refilter();
    };
    document.querySelector("#map .controls").hidden = false;
    recolour();
    update();
  };

  // A file has all that it needs. Its findings show first, as starting WebGL takes a moment.
  if (byId("directory")) requestAnimationFrame(() => setTimeout(graphdb.startMap));
})();
