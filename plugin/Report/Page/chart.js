// Draws one arena on a canvas, as time against address.
//
// Only the moments at which a lifetime begins or ends matter, so these are
// spaced evenly, and each gap between two is a column. Otherwise one long loop
// body would squeeze the rest of the program into a few pixels.
"use strict";

const MARGIN = { left: 68, right: 8, top: 26, bottom: 24 };
const FONT = "12px system-ui, sans-serif";

const formatNumber = (number) => number.toLocaleString("en-US");

// A multiple of a power of two, in the largest unit that divides it.
function formatAddress(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  while (bytes > 0 && bytes % 1024 === 0 && units.length > 1) {
    bytes /= 1024;
    units.shift();
  }
  return `${formatNumber(bytes)} ${units[0]}`;
}

// The visible part [from, to) of an axis that runs from 0 to `limit`.
class Range {
  constructor(limit) {
    this.limit = Math.max(limit, 1);
    this.show(0, this.limit);
  }

  get length() {
    return this.to - this.from;
  }

  show(from, length) {
    length = Math.min(Math.max(length, 1), this.limit);
    this.from = Math.min(Math.max(from, 0), this.limit - length);
    this.to = this.from + length;
  }

  // Keeps the point at `fraction` of the visible part where it is.
  zoom(factor, fraction) {
    const length = Math.max(this.length / factor, 1);
    this.show(this.from + (this.length - length) * fraction, length);
  }

  move(fraction) {
    this.show(this.from + this.length * fraction, this.length);
  }
}

class Chart {
  // `onHover(buffer, event)` and `onSelect(buffer)` get null for no buffer.
  constructor(canvas, { onHover, onSelect }) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    this.listen(onHover, onSelect);
    new ResizeObserver(() => this.redraw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.redraw();
  }

  // `budget` is undefined unless the arena exceeds it.
  load(arena, budget, colorOf) {
    const moments = new Set(arena.buffers.flatMap((b) => b.lifetime.flat()));
    this.moments = [...moments].sort((a, b) => a - b);
    const columnAt = new Map(this.moments.map((time, i) => [time, i]));
    this.boxes = arena.buffers.flatMap((buffer) =>
      buffer.lifetime.map(([begin, end]) => ({
        buffer,
        begin: columnAt.get(begin),
        end: columnAt.get(end),
        color: colorOf(buffer),
      })),
    );
    this.loadOverlaps(arena, columnAt);
    this.arena = arena;
    this.budget = budget;
    this.atPeak = new Set(arena.peak.buffers.map((i) => arena.buffers[i]));
    this.peakColumns = arena.peak.times.map((time) => columnAt.get(time));
    this.peakColumn = this.peakColumns[0] ?? 0;
    this.selected = this.matches = null;
    this.showAll();
  }

  loadOverlaps(arena, columnAt) {
    this.overlaps = (arena.overlaps ?? []).map(({ producer, consumed, ...rest }) => ({
      ...rest,
      producer: arena.buffers[producer],
      consumed: arena.buffers[consumed],
    }));
    // Where the boxes of an overlap cross, each with a stand-in for a buffer.
    this.crossings = this.overlaps.flatMap(({ producer, consumed, shared }) =>
      producer.lifetime.flatMap((one) =>
        consumed.lifetime.map((other) => ({
          buffer: { offset: Math.max(producer.offset, consumed.offset), size: shared },
          begin: columnAt.get(Math.max(one[0], other[0])),
          end: columnAt.get(Math.min(one[1], other[1])),
        })),
      ),
    );
    // A label keeps out of the columns in which most of its box is crossed.
    const labels = new Map(this.boxes.map((box) => [box.buffer, []]));
    for (const box of this.boxes) labels.get(box.buffer).push({ ...box });
    for (const { producer, consumed, shared } of this.overlaps) {
      const trim = (buffer, change) => shared * 2 > buffer.size && labels.get(buffer).forEach(change);
      const [begin, end] = [producer.lifetime[0][0], consumed.lifetime.at(-1)[1]];
      trim(producer, (label) => (label.begin = Math.max(label.begin, columnAt.get(end))));
      trim(consumed, (label) => (label.end = Math.min(label.end, columnAt.get(begin))));
    }
    this.labels = [...labels.values()].flat();
  }

  showAll() {
    this.time = new Range(this.moments.length - 1);
    this.address = new Range(this.arena.size * 1.07);
    this.redraw();
  }

  showPeak() {
    const columns = Math.min(this.time.limit / 3, 60);
    this.time.show(this.peakColumn + 0.5 - columns / 2, columns);
    this.address.show(0, Infinity);
    this.redraw();
  }

  // Moves and zooms only as far as is needed to make `buffer` easy to see.
  reveal(buffer) {
    const box = this.boxes.find((candidate) => candidate.buffer === buffer);
    if (!box) return;
    const fit = (range, from, size) => {
      const length = Math.max(Math.min(range.length, size * 60), size);
      if (length !== range.length || from < range.from || from + size > range.to)
        range.show(from + (size - length) / 2, length);
    };
    fit(this.time, box.begin, box.end - box.begin);
    fit(this.address, buffer.offset, buffer.size);
    this.redraw();
  }

  zoom(factor) {
    this.time.zoom(factor, 0.5);
    this.address.zoom(factor, 0.5);
    this.redraw();
  }

  x(column) {
    return MARGIN.left + ((column - this.time.from) / this.time.length) * this.width;
  }

  y(address) {
    return MARGIN.top + ((this.address.to - address) / this.address.length) * this.height;
  }

  // Calls `visit(box, x, y, width, height)` for the part of each that shows.
  forEachVisible(visit, boxes = this.boxes) {
    const { time, address } = this;
    for (const box of boxes) {
      const begin = Math.max(box.begin, time.from);
      const end = Math.min(box.end, time.to);
      const low = Math.max(box.buffer.offset, address.from);
      const high = Math.min(box.buffer.offset + box.buffer.size, address.to);
      if (begin >= end || low >= high) continue;
      const x = this.x(begin);
      const y = this.y(high);
      visit(box, x, y, this.x(end) - x, this.y(low) - y);
    }
  }

  // The nearest buffer within a few pixels, so that thin ones can be hit.
  bufferAt(pointX, pointY) {
    let nearest = null;
    let least = 4;
    this.forEachVisible((box, x, y, width, height) => {
      const distance = Math.max(x - pointX, pointX - x - width, y - pointY, pointY - y - height);
      if (distance < least) [nearest, least] = [box.buffer, distance];
    });
    return nearest;
  }

  listen(onHover, onSelect) {
    const { canvas } = this;
    let drag = null;
    canvas.onpointerdown = (event) => {
      drag = { x: event.clientX, y: event.clientY, moved: false };
    };
    canvas.onpointermove = (event) => {
      if (!drag || !event.buttons) {
        onHover(this.bufferAt(event.offsetX, event.offsetY), event);
        return;
      }
      const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
      if (!drag.moved && Math.hypot(right, down) < 4) return;
      drag = { x: event.clientX, y: event.clientY, moved: true };
      this.time.move(-right / this.width);
      this.address.move(down / this.height);
      onHover(null);
      this.redraw();
    };
    canvas.onpointerleave = () => onHover(null);
    canvas.onclick = (event) => {
      if (!drag?.moved) onSelect(this.bufferAt(event.offsetX, event.offsetY));
      drag = null;
    };
    canvas.ondblclick = () => this.showAll();
    canvas.onwheel = (event) => {
      event.preventDefault();
      // With Shift held, browsers report the wheel as horizontal.
      const pixels = (event.deltaY || event.deltaX) * (event.deltaMode ? 30 : 1);
      const factor = 2 ** (-pixels / 300);
      if (!event.altKey) this.time.zoom(factor, (event.offsetX - MARGIN.left) / this.width);
      if (!event.shiftKey)
        this.address.zoom(factor, 1 - (event.offsetY - MARGIN.top) / this.height);
      onHover(null);
      this.redraw();
    };
    canvas.onkeydown = (event) => {
      const action = {
        ArrowLeft: () => this.time.move(-0.2),
        ArrowRight: () => this.time.move(0.2),
        ArrowDown: () => this.address.move(-0.2),
        ArrowUp: () => this.address.move(0.2),
        "+": () => this.zoom(2),
        "-": () => this.zoom(0.5),
        Escape: () => onSelect(null),
      }[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
      this.redraw();
    };
  }

  redraw() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  }

  draw() {
    const { canvas, context } = this;
    const style = getComputedStyle(canvas);
    this.theme = Object.fromEntries(
      ["paper", "ink", "faint", "rule", "good", "bad"].map((name) => [
        name,
        style.getPropertyValue(`--${name}`),
      ]),
    );
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.width = canvas.clientWidth - MARGIN.left - MARGIN.right;
    this.height = canvas.clientHeight - MARGIN.top - MARGIN.bottom;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = FONT;
    context.textBaseline = "middle";

    if (this.arena.size === 0) {
      this.drawText("This arena is empty.", canvas.clientWidth / 2, this.height / 2, "faint", "center");
      return;
    }
    this.drawAxes();
    this.drawPeaks();
    this.drawBoxes();
    this.drawLimits();
  }

  drawText(text, x, y, color, align) {
    Object.assign(this.context, { fillStyle: this.theme[color], textAlign: align });
    this.context.fillText(text, x, y);
  }

  drawAxes() {
    const { context, time, address } = this;
    const ticks = (range, step) => {
      const first = Math.ceil(range.from / step);
      const length = Math.floor(range.to / step) - first + 1;
      return Array.from({ length }, (_, i) => (first + i) * step);
    };
    const bytes = 2 ** Math.max(Math.ceil(Math.log2((address.length * 36) / this.height)), 0);
    for (const tick of ticks(address, bytes)) {
      context.fillStyle = this.theme.rule;
      context.fillRect(MARGIN.left, Math.round(this.y(tick)), this.width, 1);
      this.drawText(formatAddress(tick), MARGIN.left - 6, this.y(tick), "faint", "right");
    }
    const bottom = MARGIN.top + this.height;
    for (const tick of ticks(time, Math.ceil((time.length * 80) / this.width))) {
      const x = this.x(tick);
      context.fillStyle = this.theme.faint;
      context.fillRect(Math.round(x), bottom, 1, 4);
      const align = x > MARGIN.left + this.width - 30 ? "right" : "center";
      this.drawText(formatNumber(this.moments[tick] ?? 0), x, bottom + 14, "faint", align);
    }
  }

  // The search's matches stand out or, with no search, the peak's buffers.
  drawBoxes() {
    const { context } = this;
    const prominent = this.matches ?? this.atPeak;
    const faded = this.matches ? 0.12 : 0.42;
    const inset = (length, least) => (length > 4 ? length - 1 : Math.max(length, least));
    let color = null;
    for (const isProminent of [false, true]) {
      context.globalAlpha = isProminent ? 1 : faded;
      const least = isProminent && this.matches ? 3 : 1;
      this.forEachVisible((box, x, y, width, height) => {
        if (prominent.has(box.buffer) !== isProminent) return;
        if (box.color !== color) context.fillStyle = color = box.color;
        context.fillRect(x, y, inset(width, least), inset(height, least));
      });
    }
    context.globalAlpha = 1;
    this.drawCrossings();
    this.forEachVisible(({ buffer }, x, y, width, height) => {
      if (Math.min(width, height) >= 14 && Math.max(width, height) >= 50) {
        context.fillStyle = prominent.has(buffer) ? "#fff" : this.theme.ink;
        this.drawLabel(buffer, x, y, width, height);
      }
    }, this.labels);
    this.forEachVisible(({ buffer }, x, y, width, height) => {
      if (buffer !== this.selected) return;
      Object.assign(context, { strokeStyle: this.theme.ink, lineWidth: 2 });
      context.strokeRect(x - 1, y - 1, width + 1, height + 1);
    });
  }

  // The stripes rise as the edge between the two buffers does in their loop.
  drawCrossings() {
    const { context } = this;
    const tile = new OffscreenCanvas(8, 8).getContext("2d");
    Object.assign(tile, { fillStyle: this.theme.paper, globalAlpha: 0.7 });
    for (let x = 0; x < 8; x++) tile.fillRect(x, 7 - x, 1, 1);
    context.fillStyle = context.createPattern(tile.canvas, "repeat");
    this.forEachVisible((_, ...area) => context.fillRect(...area), this.crossings);
  }

  // Writes as much as fits, upright if the name only fits that way.
  drawLabel(buffer, x, y, width, height) {
    const { context } = this;
    const fits = (text, room) => context.measureText(text).width + 6 <= room;
    const isUpright = !fits(buffer.name, width) && height > width;
    const [along, across] = isUpright ? [height, width] : [width, height];
    let name = buffer.name;
    if (!fits(name, along)) {
      // The end of a layer's path says more than its start.
      const room = Math.floor(along / 7.5) - 1;
      if (room < 10) return;
      name = `…${name.slice(-room)}`;
    }
    const lines = [name, `${formatNumber(buffer.size)} B`]
      .filter((line) => fits(line, along))
      .slice(0, Math.floor(across / 14));
    context.save();
    context.translate(x + width / 2, y + height / 2);
    context.rotate(isUpright ? -Math.PI / 2 : 0);
    context.textAlign = "center";
    lines.forEach((line, i) => context.fillText(line, 0, (i - (lines.length - 1) / 2) * 14));
    context.restore();
  }

  drawPeaks() {
    const { context, time } = this;
    const [left, right] = [MARGIN.left, MARGIN.left + this.width];
    const spans = this.peakColumns
      .filter((column) => column + 1 > time.from && column < time.to)
      .map((column) => [Math.max(this.x(column), left), Math.min(this.x(column + 1), right)]);
    if (spans.length === 0) return;
    let covered = 0;
    for (const [from, to] of spans) {
      if (to <= covered) continue;
      const width = Math.max(to - from - 1, 2);
      covered = from + width;
      context.fillStyle = this.theme.rule;
      context.fillRect(from, MARGIN.top, width, this.height);
      context.fillStyle = this.theme.ink;
      context.fillRect(from, MARGIN.top - 4, width, 4);
    }

    const [from, to] = spans[0];
    const repeats = this.peakColumns.length;
    const text = `peak: ${formatNumber(this.arena.peak.size)} B live${repeats > 1 ? `, ${formatNumber(repeats)} times` : ""}`;
    const half = context.measureText(text).width / 2;
    const middle = Math.min(Math.max((from + to) / 2, left + half), right - half);
    this.drawText(text, middle, MARGIN.top - 13, "ink", "center");
  }

  drawLimits() {
    const { arena, budget, context } = this;
    const limits = arena.tail
      ? [["size as drawn", arena.size, "ink"], ["start of the tail", arena.tail.offset, "good"]]
      : arena.optimal
      ? [["size = lower bound", arena.size, "good"]]
      : [["size", arena.size, "ink"], ["lower bound", arena.lower_bound, "good"]];
    if (budget !== undefined) limits.push(["budget", budget, "bad"]);
    limits.sort((a, b) => b[1] - a[1]);

    // Labels keep to the side that is away from the peak, and off each other.
    const onLeft = this.x(this.peakColumn) > MARGIN.left + this.width / 2;
    const visible = limits.filter(([, at]) => at >= this.address.from && at <= this.address.to);
    for (const [, address, color] of visible) {
      context.fillStyle = this.theme[color];
      context.fillRect(MARGIN.left, Math.round(this.y(address)) - 1, this.width, 2);
    }
    let labelY = -Infinity;
    for (const [name, address, color] of visible) {
      const text = `${name}: ${formatNumber(address)} B`;
      const width = context.measureText(text).width + 8;
      const x = MARGIN.left + (onLeft ? 0 : this.width - width);
      const above = this.y(address) - 10;
      labelY = above >= labelY + 17 ? above : Math.max(above + 20, labelY + 20);
      context.fillStyle = this.theme.paper;
      context.fillRect(x, labelY - 8, width, 16);
      this.drawText(text, x + 4, labelY, color, "left");
    }
  }
}
