"use strict";
// The map itself: dots and ties in WebGL by deck.gl, and names on a canvas above them.

/** Returns null where there is no WebGL. `show` takes a scene, as the explorer makes them. */
function createDrawing(data, onClick) {
  if (!window.deck || !document.createElement("canvas").getContext("webgl2")) return null;
  const stage = document.getElementById("stage");
  const labels = document.getElementById("labels");
  const REACH = 2120; // the width of the layout, with a margin
  const MOST_LABELS = 40;
  const place = (dot) => [data.x[dot], data.y[dot]];
  const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const palette = new Map(data.palette.map((hex) => [hex, rgb(hex)]));
  const fitted = () => Math.log2(Math.min(stage.clientWidth, stage.clientHeight) / REACH);
  stage.hidden = false;
  stage.parentElement.classList.add("live");
  let view = { target: [0, 0], zoom: fitted() };
  let scene;

  const map = new deck.Deck({
    parent: document.getElementById("dots"),
    views: new deck.OrthographicView(),
    viewState: view,
    // The wheel and a finger's drag up or down scroll the page; buttons, keys and pinching zoom.
    controller: { scrollZoom: false },
    touchAction: "pan-y",
    pickingRadius: 6,
    onViewStateChange: ({ viewState }) => look(viewState),
    onClick: ({ object }) => onClick(object?.dot ?? null),
    onHover: ({ object }) => (stage.title = object ? data.names[object.dot] : ""),
    getCursor: ({ isHovering }) => (isHovering ? "pointer" : "grab"),
    onResize: () => scene && look(framing(scene.framed)),
    onAfterRender: () => (stage.dataset.drawn = "true"),
  });

  function look({ target, zoom }) {
    view = { target, zoom: Math.max(fitted() - 1, Math.min([zoom].flat()[0], fitted() + 6)) };
    draw();
  }

  /** The view that holds these dots with a margin, at most three steps in; without any, the whole map. */
  function framing(dots) {
    if (!dots?.length) return { target: [0, 0], zoom: fitted() };
    const ranges = [data.x, data.y].map((all) => [Math.min, Math.max].map((end) => end(...dots.map((dot) => all[dot]))));
    const width = 1.5 * Math.max(...ranges.map(([low, high]) => high - low));
    return { target: ranges.map(([low, high]) => (low + high) / 2), zoom: fitted() + Math.max(0, Math.min(3, Math.log2(REACH / width))) };
  }

  // Dots grow more slowly than the map, so that zooming in makes room between them.
  const dotScale = () => 2 ** (fitted() + (view.zoom - fitted()) / 2);

  function draw() {
    const strong = scene.selected !== null;
    const ties = new deck.LineLayer({
      id: "ties",
      data: scene.ties,
      getSourcePosition: (tie) => place(tie.from),
      getTargetPosition: (tie) => place(tie.to),
      getColor: (tie) => (strong ? [28, 34, 48, 130] : [120, 128, 145, tie.rank <= 2 ? scene.ink : scene.ink / 3]),
      getWidth: strong ? 1.4 : 1,
    });
    const dots = new deck.ScatterplotLayer({
      id: "dots",
      data: scene.dots,
      pickable: true,
      stroked: true,
      radiusUnits: "pixels",
      radiusScale: dotScale(),
      radiusMinPixels: 1.5,
      lineWidthUnits: "pixels",
      getPosition: ({ dot }) => place(dot),
      getRadius: ({ dot }) => data.radius[dot],
      getFillColor: ({ colour, faint, gone }) => [...palette.get(colour), gone ? 0 : faint ? 36 : 255],
      getLineColor: ({ dot, colour, faint, gone }) => (dot === scene.selected ? [28, 34, 48] : gone ? [...palette.get(colour), faint ? 36 : 200] : [255, 255, 255]),
      getLineWidth: ({ dot, gone }) => (dot === scene.selected ? 3 : gone ? 1 : Math.min(1, data.radius[dot] / 25)),
    });
    map.setProps({ viewState: view, layers: [ties, dots] });
    drawLabels();
  }

  function drawLabels() {
    const [width, height, scale] = [stage.clientWidth, stage.clientHeight, 2 ** view.zoom];
    [labels.width, labels.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = labels.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { textAlign: "center", lineJoin: "round", lineWidth: 3.5, strokeStyle: "#fff", fillStyle: "#1c2230" });
    pen.font = `12px ${getComputedStyle(stage).fontFamily}`;
    const room = Math.min(MOST_LABELS, ((width * height) / 30000) * 2 ** (view.zoom - fitted()));
    const taken = [];
    for (const dot of scene.labelled) {
      if (taken.length >= Math.max(room, 10)) break;
      const x = (data.x[dot] - view.target[0]) * scale + width / 2;
      const y = (data.y[dot] - view.target[1]) * scale + height / 2 - data.radius[dot] * dotScale() - 4;
      if (x < 0 || x > width || y < 10 || y > height) continue;
      const name = data.names[dot].replace(/^(.{27}).{2,}/su, "$1…");
      const half = pen.measureText(name).width / 2 + 4;
      const middle = Math.max(half, Math.min(x, width - half));
      if (taken.some((box) => Math.abs(box.middle - middle) < box.half + half && Math.abs(box.y - y) < 16)) continue;
      taken.push({ middle, y, half });
      pen.strokeText(name, middle, y);
      pen.fillText(name, middle, y);
    }
  }

  const zoomBy = (steps) => look({ target: scene.selected === null ? view.target : place(scene.selected), zoom: view.zoom + steps });
  document.getElementById("nearer").onclick = () => zoomBy(1);
  document.getElementById("further").onclick = () => zoomBy(-1);
  document.getElementById("fit").onclick = () => look(framing());

  return {
    show(next) {
      const moved = next.selected !== null && next.selected !== scene?.selected && view.zoom > fitted() + 0.1;
      const reframed = next.framed || scene?.framed;
      scene = next;
      look(reframed ? framing(next.framed) : { target: moved ? place(next.selected) : view.target, zoom: view.zoom });
    },
  };
}
