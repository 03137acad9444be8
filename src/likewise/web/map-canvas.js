// The picture of the map: points and labels on a canvas, and the part of it that is in view.

import { make, shorten } from "./dom.js";

const MARGIN = 34;
const MOST_ZOOM = 200;
const LABEL_HEIGHT = 22;

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const channelsOf = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

// The pixels of a disc, as triples: x, y, and how much of the pixel it covers, out of 256.
function discOf(radius, opacity) {
  const [reach, disc] = [Math.ceil(radius), []];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const cover = clamp(radius + 0.5 - Math.hypot(x, y), 0, 1);
      if (cover > 0.1) disc.push(x, y, Math.round(256 * cover * opacity));
    }
  }
  return Int32Array.from(disc);
}

// One pixel's four bytes as a number. The browsers in use are all little-endian.
const pixelOf = ([red, green, blue]) => red | (green << 8) | (blue << 16) | (255 << 24);

export class MapCanvas {
  canvas = make("canvas");
  labels = []; // those drawn: { topic, left, top, width, height }
  #lit = null;
  #ringed = [];
  #zoom = 1;
  #width = 0;
  #height = 0;
  #image = null;
  #stale = true;
  #frame = 0;

  constructor(points, topics) {
    this.x = Float32Array.from(points.x);
    this.y = Float32Array.from(points.y);
    this.topics = topics.filter(({ topic }) => topic);
    const pixels = new Map(topics.map(({ topic, colour }) => [topic, pixelOf(channelsOf(colour))]));
    this.pixels = Int32Array.from(points.topic, (topic) => pixels.get(topic));
    this.topicOf = points.topic;
    this.all = Int32Array.from(points.x.keys());
    this.extent = [this.x, this.y].map((values) => values.reduce((a, b) => Math.max(a, b), 0));
    this.centre = this.extent.map((side) => side / 2);
    new ResizeObserver(([{ contentRect }]) => {
      [this.#width, this.#height] = [contentRect.width, contentRect.height];
      this.#redraw();
    }).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#redraw());
  }

  get #scale() {
    const fit = (room, side) => Math.max(room - 2 * MARGIN, 1) / Math.max(side, 1);
    return this.#zoom * Math.min(fit(this.#width, this.extent[0]), fit(this.#height, this.extent[1]));
  }

  get #radius() {
    const spacing = Math.sqrt((this.#width * this.#height) / this.x.length);
    return clamp(0.55 * spacing ** 0.55 * this.#zoom ** 0.45, 0.8, 6);
  }

  #onScreen(x, y) {
    const scale = this.#scale;
    return [(x - this.centre[0]) * scale + this.#width / 2, (y - this.centre[1]) * scale + this.#height / 2];
  }

  placeOf(index) {
    return this.#onScreen(this.x[index], this.y[index]);
  }

  pan(right, down) {
    this.centre = [right, down].map((step, axis) => clamp(this.centre[axis] - step / this.#scale, 0, this.extent[axis]));
    this.#redraw();
  }

  // What lies at (x, y) on the canvas stays there.
  zoom(factor, x = this.#width / 2, y = this.#height / 2) {
    const before = this.#zoom;
    this.#zoom = clamp(before * factor, 1, MOST_ZOOM);
    const growth = this.#zoom / before - 1;
    this.pan((this.#width / 2 - x) * growth, (this.#height / 2 - y) * growth);
  }

  reset() {
    [this.#zoom, this.centre] = [1, this.extent.map((side) => side / 2)];
    this.#redraw();
  }

  // The part of the map that is in view.
  get outlook() {
    return { zoom: this.#zoom, centre: this.centre };
  }

  set outlook({ zoom, centre }) {
    [this.#zoom, this.centre] = [zoom, centre];
    this.#redraw();
  }

  // Move to a place, unless it is in view.
  reveal(x, y) {
    const [left, top] = this.#onScreen(x, y);
    if (left < 0 || top < 0 || left > this.#width || top > this.#height) this.pan(this.#width / 2 - left, this.#height / 2 - top);
  }

  // Fade all points but these. With null, fade none.
  light(indexes) {
    this.#lit = indexes && Int32Array.from(indexes);
    this.litTopics = indexes && new Set(indexes.map((index) => this.topicOf[index]));
    this.#redraw();
  }

  ring(...indexes) {
    this.#ringed = indexes.filter((index) => index >= 0);
    this.#redraw(false);
  }

  labelAt(x, y) {
    return this.labels.find(({ left, top, width, height }) => x >= left && x <= left + width && y >= top && y <= top + height)?.topic;
  }

  // The nearest point within `reach` pixels, or -1. Points that are not faded come first.
  pointAt(x, y, reach) {
    const [scale, [left, top]] = [this.#scale, this.#onScreen(0, 0)];
    let [nearest, least] = [-1, reach ** 2];
    for (const indexes of [this.#lit ?? [], this.all]) {
      for (const index of indexes) {
        const distance = (this.x[index] * scale + left - x) ** 2 + (this.y[index] * scale + top - y) ** 2;
        if (distance < least) [nearest, least] = [index, distance];
      }
      if (nearest >= 0) break;
    }
    return nearest;
  }

  #redraw(pointsToo = true) {
    this.#stale ||= pointsToo;
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    this.#frame = 0;
    const { canvas } = this;
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [this.#width, this.#height].map((side) => Math.round(side * ratio));
    if (!width || !height) return;
    const context = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    if (this.#image?.width !== width || this.#image.height !== height) {
      Object.assign(canvas, { width, height });
      [this.#image, this.#stale] = [new ImageData(width, height), true];
    }
    if (this.#stale) {
      context.fillStyle = style.backgroundColor; // reading it back gives #rrggbb
      new Int32Array(this.#image.data.buffer).fill(pixelOf(channelsOf(context.fillStyle)));
      const radius = this.#radius;
      if (this.#lit) {
        this.#stamp(this.all, discOf(radius * ratio, 0.3), ratio, pixelOf([165, 168, 174]));
        this.#stamp(this.#lit, discOf(Math.max(radius, this.#lit.length < 500 ? 3.5 : 1.3) * ratio, 1), ratio);
      } else this.#stamp(this.all, discOf(radius * ratio, 0.85), ratio);
      this.#stale = false;
    }
    context.putImageData(this.#image, 0, 0);
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.#drawLabels(context, style);
    Object.assign(context, { strokeStyle: style.color, lineWidth: 2 });
    for (const index of this.#ringed) {
      context.beginPath();
      context.arc(...this.placeOf(index), this.#radius + 4, 0, 2 * Math.PI);
      context.stroke();
    }
  }

  // Writing pixels is several times quicker than the canvas's own circles, and needs no graphics card.
  #stamp(indexes, disc, ratio, onePixel) {
    const { width, height, data } = this.#image;
    const { x: xs, y: ys, pixels } = this;
    const image = new Int32Array(data.buffer);
    const scale = this.#scale * ratio;
    const [left, top] = this.#onScreen(0, 0).map((place) => place * ratio);
    const reach = -disc[1];
    for (let at = 0; at < indexes.length; at++) {
      const index = indexes[at];
      const x = Math.floor(xs[index] * scale + left);
      const y = Math.floor(ys[index] * scale + top);
      if (x < reach || y < reach || x >= width - reach || y >= height - reach) continue;
      const pixel = onePixel ?? pixels[index];
      for (let part = 0; part < disc.length; part += 3) {
        const place = (y + disc[part + 1]) * width + x + disc[part];
        const cover = disc[part + 2];
        const under = image[place];
        const redBlue = (Math.imul(pixel & 0xff00ff, cover) + Math.imul(under & 0xff00ff, 256 - cover)) >>> 8;
        const green = ((pixel & 0xff00) * cover + (under & 0xff00) * (256 - cover)) >>> 8;
        image[place] = (redBlue & 0xff00ff) | (green & 0xff00) | (255 << 24);
      }
    }
  }

  // The largest topics choose first. A label that finds no room shows once the map is zoomed in.
  #drawLabels(context, style) {
    Object.assign(context, { font: `600 12px ${style.fontFamily}`, textBaseline: "middle", lineWidth: 1.5 });
    const room = (this.#width * this.#height * this.#zoom ** 2) / this.topics.length;
    const words = room > 30000 ? 3 : room > 7000 ? 2 : 1;
    const most = (this.#width * this.#height) / 11000; // more would hide the points
    this.labels = [];
    for (const topic of this.topics) {
      const [x, y] = this.#onScreen(topic.x, topic.y);
      if (x < 0 || y < 0 || x > this.#width || y > this.#height || this.litTopics?.has(topic.topic) === false) continue;
      const text = shorten(topic.name.split(", ").slice(0, words).join(", "), 32);
      const [width, height] = [context.measureText(text).width + 12, LABEL_HEIGHT];
      const left = clamp(x - width / 2, 2, this.#width - width - 2);
      const radius = topic.radius * this.#scale;
      const clear = 1.5 * radius + 9; // beside a small topic, which the label would hide
      const steps = radius < 0.7 * height ? [-clear - height, clear] : [-0.5 * height, -1.2 * height, 0.2 * height];
      const top = steps.map((step) => clamp(y + step, 2, this.#height - height - 2)).find((top) =>
        this.labels.every((other) => Math.abs(other.top - top) > height + 2 || other.left > left + width + 3 || left > other.left + other.width + 3));
      if (top === undefined) continue;
      context.beginPath();
      context.roundRect(left, top, width, height, 6);
      Object.assign(context, { fillStyle: style.backgroundColor, strokeStyle: topic.colour, globalAlpha: 0.85 }).fill();
      Object.assign(context, { fillStyle: style.color, globalAlpha: 1 }).stroke();
      context.fillText(text, left + 6, top + height / 2 + 1);
      if (this.labels.push({ topic, left, top, width, height }) >= most) break;
    }
  }
}
