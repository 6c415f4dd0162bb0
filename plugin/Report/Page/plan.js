// Fills the page from the JSON plan. Text from the plan only ever becomes text
// nodes, never markup.
"use strict";

const ROWS_AT_A_TIME = 50;
const PALETTE = ["#2a6fc9", "#c2571a", "#14857c", "#8752c7", "#b83c7d", "#6f7d14", "#66707f"];

const byId = (id) => document.getElementById(id);
const plan = JSON.parse(byId("plan").textContent);
const chart = new Chart(byId("chart"), { onHover: showTooltip, onSelect: select });

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const bytes = (count) => `${formatNumber(count)} B`;
const count = (n, noun) => `${formatNumber(n)} ${noun}${n === 1 ? "" : "s"}`;
const allocationsOf = (buffer) => [buffer, ...(buffer.also_holds ?? [])];
const elementTypeOf = (buffer) =>
  /^memref<(?:[\d?]+x)*(\w+)/.exec(buffer.type)?.[1] ?? "other";

// Small print, in which a path wraps after a slash.
function detail(text) {
  const parts = text.split(/(?<=\/)/).flatMap((part) => [part, element("wbr", {})]);
  return element("div", { className: "detail" }, ...parts);
}

// Rows are added on request, since a table can have tens of thousands.
function fillTable(section, title, headings, items, makeRow) {
  section.replaceChildren(element("h2", {}, title));
  if (items.length === 0) return;
  const body = element("tbody", {});
  const more = element("button", {});
  more.onclick = () => {
    const shown = body.rows.length;
    body.append(...items.slice(shown, shown + ROWS_AT_A_TIME).map(makeRow));
    more.textContent = `Show more (${formatNumber(items.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === items.length;
  };
  more.onclick();
  const head = element("tr", {}, ...headings.map((text) => element("th", {}, text)));
  section.append(element("table", {}, element("thead", {}, head), body), more);
}

function allocationCell({ name, type, location }) {
  return element("td", {}, element("strong", {}, name), detail(type), detail(location));
}

function fillBufferTable(section, title, buffers) {
  fillTable(section, title, ["Buffer", "Bytes", "Of arena"], buffers, (buffer) => {
    const share = (100 * buffer.size) / Math.max(chart.arena.size, 1);
    const onclick = () => {
      chart.reveal(buffer);
      select(buffer);
    };
    return element(
      "tr",
      { tabIndex: 0, onclick, onkeydown: (event) => event.key === "Enter" && onclick() },
      allocationCell(buffer),
      element("td", {}, formatNumber(buffer.size)),
      element("td", {}, `${share.toFixed(1)}%`),
    );
  });
}

function describe(buffer) {
  const list = (items) => items.slice(0, 6).join(", ") + (items.length > 6 ? ", …" : "");
  const partners = (own, other) =>
    list(chart.overlaps
      .filter((overlap) => overlap[own] === buffer)
      .map((overlap) => `${bytes(overlap.shared)} of ${overlap[other].name}`));
  const facts = [
    ["Type", buffer.type],
    ["Size", buffer.formula ? `${buffer.formula}: ${bytes(buffer.size)} as drawn` : bytes(buffer.size)],
    ["Offset", `${formatNumber(buffer.offset)}, aligned to ${formatNumber(buffer.alignment)}`],
    ["Lifetime", list(buffer.lifetime.map(([begin, end]) => `[${begin}, ${end})`))],
    ["Overwrites", partners("producer", "consumed")],
    ["Gives way to", partners("consumed", "producer")],
    ["Function", buffer.function],
    ["Location", buffer.location],
    ["Also holds", list((buffer.also_holds ?? []).map(({ name }) => name))],
  ];
  const entries = facts
    .filter(([, value]) => value)
    .flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);
  return [element("h2", {}, buffer.name), element("dl", {}, ...entries)];
}

function showTooltip(buffer, event) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !buffer;
  if (!buffer) return;
  tooltip.replaceChildren(...describe(buffer));
  const place = (pointer, size, room) =>
    `${pointer + size + 24 < room ? pointer + 14 : Math.max(pointer - size - 14, 0)}px`;
  tooltip.style.left = place(event.clientX, tooltip.offsetWidth, innerWidth);
  tooltip.style.top = place(event.clientY, tooltip.offsetHeight, innerHeight);
}

function select(buffer) {
  chart.selected = buffer;
  chart.redraw();
  byId("selection").hidden = !buffer;
  if (buffer) byId("selection").replaceChildren(...describe(buffer));
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const isMatch = (allocation) => {
    const { name, type, location } = allocation;
    const text = `${name} ${type} ${allocation.function} ${location}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  byId("matches").hidden = words.length === 0;
  chart.matches = null;
  if (words.length > 0) {
    const found = chart.arena.buffers.filter((buffer) => allocationsOf(buffer).some(isMatch));
    found.sort((a, b) => b.size - a.size);
    chart.matches = new Set(found);
    fillBufferTable(byId("matches"), `Found: ${count(found.length, "buffer")}`, found);
  }
  chart.redraw();
  showHeap(plan.skipped.filter(isMatch));
}

function showHeap(skipped) {
  const total = plan.skipped.length;
  const part = skipped.length < total ? `${formatNumber(skipped.length)} of ` : "";
  const title = total
    ? `Left on the heap: ${part}${count(total, "allocation")}`
    : "Nothing is left on the heap.";
  const sentence = (text) => element("div", { className: "sentence" }, `${text}.`);
  fillTable(byId("heap"), title, ["Allocation", "Why", "What to do"], skipped, (entry) =>
    element(
      "tr",
      {},
      allocationCell(entry),
      element("td", {}, sentence(entry.explanation),
        detail(entry.cause ? `${entry.reason}, at ${entry.cause}` : entry.reason)),
      element("td", {}, sentence(entry.remedy)),
    ),
  );
}

function showAllocas() {
  byId("allocas").hidden = plan.allocas.length === 0;
  const largestFirst = [...plan.allocas].sort((a, b) => b.size - a.size);
  const title = `On the stack: the allocas of ${count(plan.allocas.length, "function")}`;
  fillTable(byId("allocas"), title, ["Function", "Allocas", "Bytes"], largestFirst, (entry) =>
    element(
      "tr",
      {},
      element("td", {}, element("strong", {}, entry.function), detail(entry.location)),
      element("td", {}, formatNumber(entry.count)),
      element("td", {}, formatNumber(entry.size), entry.dynamic ? " plus a dynamic size" : "",
        entry.repeats ? " (repeated in a loop)" : ""),
    ),
  );
}

function showFigures(arena, overrun) {
  const figures = [
    [arena.tail ? "Without the tail" : "Size", bytes(arena.size), overrun ? "bad" : ""],
    arena.optimal
      ? ["Lower bound", "met: optimal", "good"]
      : ["Lower bound", bytes(arena.lower_bound), ""],
    ["Without reuse", bytes(arena.size_without_reuse), ""],
    ["Buffers", formatNumber(arena.buffers.length), ""],
    ["On the heap", formatNumber(plan.skipped.length), plan.skipped.length ? "bad" : ""],
  ];
  byId("figures").replaceChildren(
    ...figures.map(([term, value, className]) =>
      element("div", {}, element("dt", {}, term), element("dd", { className }, value)),
    ),
  );
}

function showOverrun(overrun) {
  byId("overrun").hidden = !overrun;
  if (!overrun) return;
  byId("overrun-message").textContent = overrun.message;
  byId("remedies").replaceChildren(...overrun.remedies.map((text) => element("li", {}, `${text}.`)));
}

function showTail({ tail }) {
  byId("tail").hidden = !tail;
  if (!tail) return;
  const title = `In the tail: ${count(tail.buffers.length, "buffer")}, sized on each call`;
  fillTable(byId("tail"), title, ["Buffer", "Bytes"], tail.buffers, (buffer) =>
    element("tr", {}, allocationCell(buffer), element("td", {}, buffer.formula)),
  );
  const names = tail.variables.map(({ name }) => name).join(" = ");
  const example = names ? ` It is drawn for ${names} = ${tail.example_value}.` : "";
  byId("tail").firstChild.after(element("p", {}, `The arena takes ${tail.arena_size} bytes.${example}`));
}

// The arena as it is drawn: with its tail, at the sizes of the example.
function withTail(arena) {
  if (!arena.tail) return arena;
  const { example_arena_size: size, buffers } = arena.tail;
  return { ...arena, size, buffers: [...arena.buffers, ...buffers] };
}

// Gives each element type a color, and returns the color of a buffer.
function showLegend(arena) {
  const types = [...new Set(arena.buffers.map(elementTypeOf))];
  const colorOf = (type) => PALETTE[Math.min(types.indexOf(type), PALETTE.length - 1)];
  byId("legend").replaceChildren(
    ...types.slice(0, PALETTE.length).map((type, index) => {
      const swatch = element("span", { className: "swatch" });
      swatch.style.background = colorOf(type);
      const isShared = index === PALETTE.length - 1 && types.length > PALETTE.length;
      return element("span", {}, swatch, isShared ? "others" : type);
    }),
  );
  if (arena.overlaps)
    byId("legend").append(element("span", {}, element("span", { className: "swatch striped" }), "overlap"));
  return (buffer) => colorOf(elementTypeOf(buffer));
}

const overrunOf = (index) => plan.overruns.find(({ arenas }) => arenas.includes(index));

function showArena(index) {
  const arena = plan.arenas[index];
  const overrun = overrunOf(index);
  byId("arenas").selectedIndex = index;
  byId("arena-name").textContent = arena.name;
  showFigures(arena, overrun);
  showOverrun(overrun);
  // A budget that several arenas share is no address in any one of them.
  const budget = overrun?.arenas.length === 1 ? overrun.allowed : undefined;
  const drawn = withTail(arena);
  chart.load(drawn, budget, showLegend(drawn));
  showTail(arena);
  const atPeak = [...chart.atPeak];
  const which = arena.peak.times.length > 1 ? "first peak" : "peak";
  const saved = atPeak.reduce((sum, { size }) => sum + size, 0) - arena.peak.size;
  const note = arena.overlaps && saved > 0 ? `, after overlaps save ${bytes(saved)}` : "";
  const title = `Live at the ${which}: ${count(atPeak.length, "buffer")}, ${bytes(arena.peak.size)}${note}`;
  fillBufferTable(byId("peak"), title, atPeak);
  select(null);
  search();
}

function start() {
  const menu = byId("arenas");
  menu.hidden = plan.arenas.length === 1;
  plan.arenas.forEach((arena, index) => {
    const owner = arena.function ? ` in @${arena.function}` : "";
    const warning = overrunOf(index) ? ", over budget" : "";
    menu.append(element("option", {}, `${arena.name}${owner}: ${bytes(arena.size)}${warning}`));
  });
  menu.onchange = () => showArena(menu.selectedIndex);
  byId("search").oninput = search;
  byId("zoom-in").onclick = () => chart.zoom(2);
  byId("zoom-out").onclick = () => chart.zoom(0.5);
  byId("zoom-peak").onclick = () => chart.showPeak();
  byId("zoom-all").onclick = () => chart.showAll();
  showAllocas();

  // Open on the largest arena, among those over budget if there are any.
  const candidates = plan.overruns[0]?.arenas ?? [...plan.arenas.keys()];
  showArena(candidates.reduce((a, b) => (plan.arenas[b].size > plan.arenas[a].size ? b : a)));
  chart.draw();
}

start();
