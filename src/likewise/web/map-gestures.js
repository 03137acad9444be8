// Zoom and pan by wheel, drag, pinch and keyboard.

export const ZOOM_STEP = 1.6;
const PAN_STEP = 60;
const CLICK_SLACK = 5; // pixels that a pointer may move during a click

// `onHover` and `onClick` get the pointer's event. `onHover` gets null when the pointer leaves, or the map moves.
export function watchGestures(view, { onHover, onClick }) {
  const { canvas } = view;
  const held = new Map();
  let travel = 0;
  let release = null; // the event that ended a press, if the pointer stayed in place

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    // A pinch on a touchpad comes as small steps of the wheel, with Ctrl.
    view.zoom(2 ** Math.max(-1, Math.min(1, -pixels / (event.ctrlKey ? 70 : 300))), event.offsetX, event.offsetY);
    onHover(null);
  }, { passive: false });

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    held.set(event.pointerId, [event.offsetX, event.offsetY]);
    travel = held.size > 1 ? Infinity : 0;
  };
  canvas.onpointermove = (event) => {
    if (!held.has(event.pointerId)) return onHover(event);
    const [before, now] = [held.get(event.pointerId), [event.offsetX, event.offsetY]];
    const other = [...held.values()].find((place) => place !== before);
    const [right, down] = [now[0] - before[0], now[1] - before[1]];
    held.set(event.pointerId, now);
    travel += Math.hypot(right, down);
    view.pan(right / held.size, down / held.size);
    if (other) {
      const span = ([x, y]) => Math.max(1, Math.hypot(x - other[0], y - other[1]));
      view.zoom(span(now) / span(before), (now[0] + other[0]) / 2, (now[1] + other[1]) / 2);
    }
    onHover(null);
  };
  canvas.onpointerup = (event) => {
    release = held.delete(event.pointerId) && travel <= CLICK_SLACK ? event : null;
  };
  // The second click of a double click would undo the first, or open an item that nobody has read.
  canvas.onclick = ({ detail }) => release && detail < 2 && onClick(release);
  canvas.onpointercancel = (event) => held.delete(event.pointerId);
  canvas.onpointerleave = () => onHover(null);

  canvas.onkeydown = (event) => {
    const action = {
      ArrowLeft: () => view.pan(PAN_STEP, 0),
      ArrowRight: () => view.pan(-PAN_STEP, 0),
      ArrowUp: () => view.pan(0, PAN_STEP),
      ArrowDown: () => view.pan(0, -PAN_STEP),
      "+": () => view.zoom(ZOOM_STEP),
      "=": () => view.zoom(ZOOM_STEP),
      "-": () => view.zoom(1 / ZOOM_STEP),
      0: () => view.reset(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
    onHover(null);
  };
}
