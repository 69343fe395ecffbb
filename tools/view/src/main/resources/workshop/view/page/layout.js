// Where things are drawn. Each kind has a column, and each box keeps the row that it first got.
/** @import { State } from "page/types.js" */

/** @typedef {{ x: number, y: number, width: number, height: number, column: number }} Place */

/** Each column's left edge and width, as parts of the whole width. */
export const COLUMNS = [
  { kind: "producer", title: "Producers", left: 0.012, width: 0.155 },
  { kind: "exchange", title: "Exchanges", left: 0.215, width: 0.16 },
  { kind: "queue", title: "Queues", left: 0.495, width: 0.278 },
  { kind: "consumer", title: "Consumers", left: 0.828, width: 0.167 },
];
export const ROW_HEIGHT = 61;
const BOX_HEIGHT = 53;
const TOP = 34;
const ROWS_REMEMBERED = 500;

export class Layout {
  /** Also for boxes that are gone, since going back in time brings them back. @type {Map<string, number>} */
  #rows = new Map();

  /** @param {State} state @param {number} width @returns {Map<string, Place>} */
  place(state, width) {
    const places = new Map();
    // Queues first: the others line up with them.
    for (const column of [2, 1, 3, 0]) {
      const { kind, left, width: share } = /** @type {(typeof COLUMNS)[0]} */ (COLUMNS[column]);
      const ids = [...state.boxes.keys()].filter((id) => state.boxes.get(id)?.kind === kind);
      for (const [id, row] of this.#seat(ids, state)) {
        const y = TOP + row * ROW_HEIGHT;
        places.set(id, { x: left * width, y, width: share * width, height: BOX_HEIGHT, column });
      }
    }
    if (this.#rows.size > ROWS_REMEMBERED + places.size) {
      this.#rows = new Map([...this.#rows].filter(([id]) => places.has(id)));
    }
    return places;
  }

  /** @param {string[]} ids of one column @param {State} state */
  #seat(ids, state) {
    /** @type {Map<string, number>} */
    const seated = new Map();
    const taken = new Set();
    /** @param {string} id @param {number} row */
    const sit = (id, row) => {
      seated.set(id, row);
      taken.add(row);
      this.#rows.set(id, row);
    };
    for (const id of ids) {
      const row = this.#rows.get(id);
      if (row !== undefined && !taken.has(row)) sit(id, row);
    }
    const newcomers = ids.filter((id) => !seated.has(id));
    // Queues of one exchange stay together, so that few lines cross.
    const bindings = [...state.routes.values()].filter((route) => route.kind === "binding");
    const order = new Map(newcomers.map((id) => [id, `${bindings.find((route) => route.to === id)?.from} ${id}`]));
    newcomers.sort((one, other) =>
      String(order.get(one)).localeCompare(String(order.get(other)), "en", { numeric: true }),
    );
    for (const id of newcomers) {
      sit(id, freeRowNear(id.startsWith("queue") ? 0 : this.#rowOfNeighbours(id, state), taken));
    }
    return seated;
  }

  /** @param {string} id @param {State} state */
  #rowOfNeighbours(id, state) {
    const rows = [...state.routes.values()]
      .filter((route) => route.kind !== "dead-letter" && (route.from === id || route.to === id))
      .flatMap((route) => this.#rows.get(route.from === id ? route.to : route.from) ?? []);
    return rows.length === 0 ? 0 : Math.min(...rows);
  }
}

/** @param {number} wanted @param {Set<number>} taken */
function freeRowNear(wanted, taken) {
  for (let distance = 0; ; distance++) {
    if (distance <= wanted && !taken.has(wanted - distance)) return wanted - distance;
    if (!taken.has(wanted + distance)) return wanted + distance;
  }
}

/**
 * The SVG path from one box to another. A dead letter runs lower than the way in, so that the two stay apart.
 * @param {Place} from @param {Place} to @param {boolean} deadLetter
 */
export function path(from, to, deadLetter) {
  const level = deadLetter ? 0.82 : 0.5;
  const fromY = from.y + from.height * level;
  if (from.column === to.column) {
    const x = from.x + from.width;
    const toY = to.y + to.height * 0.2;
    const bulge = Math.min(44, 18 + Math.abs(toY - fromY) / 9);
    return `M${x},${fromY} C${x + bulge},${fromY} ${x + bulge},${toY} ${x},${toY}`;
  }
  const toY = to.y + to.height * level;
  const [fromX, toX] = from.column < to.column ? [from.x + from.width, to.x] : [from.x, to.x + to.width];
  // Between exchanges and queues it bends near the exchange, which leaves a level stretch for the key.
  const nearExchange = Math.min(fromX, toX) + Math.abs(toX - fromX) * 0.2;
  const bend = from.column + to.column === 3 ? nearExchange : (fromX + toX) / 2;
  return `M${fromX},${fromY} C${bend},${fromY} ${bend},${toY} ${toX},${toY}`;
}
