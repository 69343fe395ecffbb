// Which part of the picture is shown.
/** @import { Box, Route, State } from "page/types.js" */

/** Such as "lesson06", or the empty text. @param {Box} box */
const lessonOf = (box) => box.name.match(/^lesson\d\d/)?.[0] ?? "";

/** @param {State} state */
export const lessonsIn = (state) => [...new Set([...state.boxes.values()].map(lessonOf))].filter(Boolean).sort();

/**
 * All of it, or one lesson's own boxes with the nameless ones that they are joined to.
 * @param {State} state
 * @param {string} lesson
 * @returns {State}
 */
export function visiblePart(state, lesson) {
  const drawn = [...state.boxes].filter(([, box]) => box.kind !== "node" && box.kind !== "counts");
  const boxes = new Map(drawn.filter(([, box]) => lesson === "" || lessonOf(box) === lesson));
  const routes = [...state.routes];
  for (let before = -1; lesson !== "" && before < boxes.size; ) {
    before = boxes.size;
    for (const [, route] of routes) {
      addNeighbour(boxes, state, route.from, route.to);
      addNeighbour(boxes, state, route.to, route.from);
    }
  }
  return { boxes, routes: new Map(routes.filter(([, route]) => boxes.has(route.from) && boxes.has(route.to))) };
}

/**
 * Every lesson uses the default exchange, so it brings in nothing further.
 * @param {Map<string, Box>} boxes @param {State} state @param {string} shownId @param {string} otherId
 */
function addNeighbour(boxes, state, shownId, otherId) {
  const shown = boxes.get(shownId);
  const other = state.boxes.get(otherId);
  if (shown && shown.name !== "" && other && lessonOf(other) === "") boxes.set(otherId, other);
}
