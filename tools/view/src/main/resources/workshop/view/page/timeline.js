// The steps, and the picture at any of them.
/** @import { Changes, State, Step, Update } from "page/types.js" */

/** @returns {State} */
const emptyState = () => ({ boxes: new Map(), routes: new Map() });

/**
 * Makes the changes, and returns those that take them back.
 * @template T
 * @param {Map<string, T>} things
 * @param {Record<string, T | null>} changes
 */
function change(things, changes) {
  /** @type {Record<string, T | null>} */
  const undo = {};
  for (const [id, thing] of Object.entries(changes)) {
    undo[id] = things.get(id) ?? null;
    if (thing === null) things.delete(id);
    else things.set(id, thing);
  }
  return undo;
}

/** @param {State} state @param {Changes} changes @returns {Changes} */
const apply = (state, changes) => ({
  boxes: change(state.boxes, changes.boxes),
  routes: change(state.routes, changes.routes),
});

export class Timeline {
  /** @type {Step[]} */
  steps = [];
  /** The picture after the steps that have been played. */
  state = emptyState();
  /** One entry for each step that has been played. @type {Changes[]} */
  #undo = [];
  #kept = 0;

  /** How many of the steps have been played. */
  get position() {
    return this.#undo.length;
  }

  get atEnd() {
    return this.position === this.steps.length;
  }

  /** The last step played that has something to say. */
  get current() {
    return this.steps.findLast((step, index) => index < this.position && step.text !== "");
  }

  /** @param {Update} update */
  add(update) {
    if (update.start !== null) {
      this.steps = [];
      this.#undo = [];
      this.state = emptyState();
      apply(this.state, update.start);
    }
    this.steps = this.steps.concat(update.steps);
    this.#kept = update.kept;
  }

  /** Keeps the memory flat. A page that is paused too far back is moved on. */
  forgetOldest() {
    const excess = this.steps.length - this.#kept;
    if (excess > 0) {
      this.seek(Math.max(this.position, excess));
      this.steps.splice(0, excess);
      this.#undo.splice(0, excess);
    }
  }

  /** @param {number} position */
  seek(position) {
    for (const step of this.steps.slice(this.position, Math.max(position, 0))) {
      this.#undo.push(apply(this.state, step.changes));
    }
    for (const undo of this.#undo.splice(Math.max(position, 0)).reverse()) {
      apply(this.state, undo);
    }
  }

  /** Moves to the next or the previous step that has something to say. @param {1 | -1} direction */
  step(direction) {
    do {
      this.seek(this.position + direction);
    } while (this.position > 0 && !this.atEnd && this.steps[this.position - 1]?.text === "");
  }
}
