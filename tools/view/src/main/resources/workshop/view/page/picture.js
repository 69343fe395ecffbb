// The boxes, the routes between them, and what travels along those.
import { describe, html, number, withSmallPrefix } from "page/html.js";
import { COLUMNS, path, ROW_HEIGHT } from "page/layout.js";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** @import { Dot } from "page/dots.js" */
/** @import { Layout, Place } from "page/layout.js" */
/** @import { Arrow, Box, Route, State, Step } from "page/types.js" */

/** An answer has a sign. Everything else that travels is the message itself. @type {Record<string, string>} */
const SIGNS = { confirmed: "✓", acked: "✓", "auto-acked": "✓", nacked: "✗", rejected: "✗" };
const NARROWEST = 760;

/**
 * @param {{ state: State, layout: Layout, dots: Dot[], marked: Step | undefined, severalVhosts: boolean,
 *   onMessage: (life: number) => void }} props
 */
export function Picture({ state, layout, dots, marked, severalVhosts, onMessage }) {
  const [frame, width] = useWidth();
  const places = layout.place(state, width);
  const height = Math.max(0, ...[...places.values()].map((place) => place.y)) + ROW_HEIGHT;
  const arrows = marked?.arrows ?? [];
  const touched = new Set(arrows.flatMap((arrow) => [arrow.from, arrow.to]));
  useLayoutEffect(() => {
    for (const each of frame.current?.querySelectorAll(".touched") ?? []) each.scrollIntoView({ block: "nearest" });
  }, [marked, frame]);
  return html`<div class="picture" ref=${frame} tabindex="0" role="group" aria-label="The picture">
    <div class="canvas" style=${{ width, height }}>
      ${COLUMNS.map((column) => html`<h2 style=${{ left: column.left * width }}>${column.title}</h2>`)}
      <svg width=${width} height=${height} aria-hidden="true">
        <marker id="head" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="9" markerHeight="9"
          markerUnits="userSpaceOnUse" orient="auto"><path d="M0,0 L10,5 L0,10 z" /></marker>
        ${[...state.routes].map(([id, route]) => line(id, places, route, route.kind))}
        ${arrows.map((arrow, index) => line(`marked ${index}`, places, arrow, arrow.lost ? "marked lost" : "marked"))}
      </svg>
      ${keys(state, places)}
      ${[...places].map(([id, place]) => box(id, state.boxes.get(id), place, touched.has(id), severalVhosts))}
      ${dots.map((dot) => html`<${Traveller} key=${dot.key} dot=${dot} way=${way(places, dot.arrow)} onMessage=${onMessage} />`)}
    </div>
  </div>`;
}

/** @returns {[import("preact").RefObject<HTMLElement>, number]} */
function useWidth() {
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  const [width, setWidth] = useState(NARROWEST);
  useLayoutEffect(() => {
    const measure = () => setWidth(Math.max(NARROWEST, frame.current?.clientWidth ?? 0));
    const observer = new ResizeObserver(measure);
    if (frame.current) observer.observe(frame.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return [frame, width];
}

/** @param {Map<string, Place>} places @param {Route | Arrow} move */
function way(places, move) {
  const from = places.get(move.from);
  const to = places.get(move.to);
  return from && to ? path(from, to, ("kind" in move ? move.kind : move.word).startsWith("dead-letter")) : "";
}

/** @param {string} key @param {Map<string, Place>} places @param {Route | Arrow} move @param {string} style */
function line(key, places, move, style) {
  return html`<path key=${key} class="route ${style}" d=${way(places, move)} marker-end="url(#head)" />`;
}

/** The keys of the bindings, in front of the box that they lead to, unless one only repeats its name.
 * @param {State} state @param {Map<string, Place>} places */
function keys(state, places) {
  const bindings = [...state.routes.values()].filter(({ label, to }) => label !== "" && label !== describe(to).name);
  return [...Map.groupBy(bindings, (route) => route.to)].map(([id, routes]) => {
    const place = places.get(id);
    const labels = [...new Set(routes.map((route) => route.label))];
    const shown = labels.length > 2 ? [labels[0], `and ${labels.length - 1} more`] : labels;
    const toQueue = place?.column === 2;
    const x = place && (toQueue ? place.x - 4 : place.x + place.width + 4);
    return html`<div key=${id} class="keys ${toQueue ? "before" : "after"}" style=${{ left: x, top: place?.y }}
      title=${labels.join("\n")}>${shown.map((label) => html`<code>${label}</code>`)}</div>`;
  });
}

/** @param {string} id @param {Box | undefined} box @param {Place} place @param {boolean} touched @param {boolean} withVhost */
function box(id, box, place, touched, withVhost) {
  if (box === undefined) return null;
  const { name } = describe(id);
  const note = [box.trouble || box.note, withVhost ? `in ${box.vhost}` : ""].filter(Boolean).join(", ");
  const numbers = Object.entries(box.numbers)
    .filter(
      ([word, value]) =>
        word !== "connection" && (box.kind === "queue" || value > 0 || !(box.trouble || box.note === "no confirms")),
    )
    .sort();
  return html`<div key=${id} class="box ${box.kind} ${box.trouble} ${touched ? "touched" : ""}" data-name=${name}
    style=${{ left: place.x, top: place.y, width: place.width, height: place.height }} title="${name}\n${note}">
    <b>${withSmallPrefix(name)}</b>
    <span class="numbers">${numbers.map(
      ([word, value]) => html`<span class=${value > 0 ? "some" : ""}><em>${number(value)}</em> ${word}</span>`,
    )}<small>${note}</small></span>
  </div>`;
}

/** As much of a message's name as fits between two boxes: its number, or else its start. @param {string} name */
const tag = (name) => name.match(/#\d+$/)?.[0] ?? name.match(/\b\d{1,4}\b/)?.[0] ?? [...name].slice(0, 3).join("");

/** @param {{ dot: Dot, way: string, onMessage: (life: number) => void }} props */
function Traveller({ dot, way, onMessage }) {
  const [delay] = useState(() => dot.start - performance.now());
  const { word, lost } = dot.arrow;
  const sign = SIGNS[word];
  const style = { offsetPath: `path("${way}")`, animationDelay: `${delay}ms`, animationDuration: `${dot.duration}ms` };
  return (
    way !== "" &&
    html`<button type="button" tabindex="-1" class="dot ${sign ? "answer" : ""} ${lost ? "lost" : ""}" style=${style}
      title="${dot.name} ${word}" onPointerDown=${() => onMessage(dot.life)}>${sign ?? tag(dot.name)}</button>`
  );
}
