// The messages and answers that are on their way across the picture.
/** @import { Arrow, Step } from "page/types.js" */

export const HOP_MILLIS = 700;
const MOST_DOTS = 60;
/** Messages that were sent together start this far apart, or they would hide each other. */
const GAP_MILLIS = 320;
const LONGEST_WAIT_MILLIS = 8_000;

/** @typedef {{ key: string, arrow: Arrow, life: number, name: string, start: number, duration: number }} Dot */

/** @param {Step} step */
export const stagesOf = (step) => Math.max(0, ...step.arrows.map((arrow) => arrow.stage + 1));

export class Dots {
  /** @type {Dot[]} */
  all = [];
  /** Until this time, the page says that not every message has a dot. */
  crowdedUntil = 0;

  /** Shows one step by itself. @param {Step | undefined} step @param {string} name @param {number} speed */
  showOnly(step, name, speed) {
    this.all = [];
    if (step) this.#add(step, name, performance.now(), HOP_MILLIS / speed);
  }

  /** Live, a message's steps come within a millisecond. Each waits for the one before. @param {Step} step @param {string} name */
  queueUp(step, name) {
    const now = performance.now();
    const first = step.arrows[0];
    if (first === undefined) return;
    this.dropFinished();
    let start = now;
    for (const dot of this.all) {
      const isAnswer = dot.arrow.word === "confirmed";
      if (step.life !== 0 && dot.life === step.life && !isAnswer) start = Math.max(start, dot.start + dot.duration);
      if (dot.arrow.from === first.from && dot.arrow.to === first.to) start = Math.max(start, dot.start + GAP_MILLIS);
    }
    if (step.kind === "group" || this.all.length >= MOST_DOTS || start > now + LONGEST_WAIT_MILLIS) {
      this.crowdedUntil = now + 1_500;
    } else {
      this.#add(step, name, start, HOP_MILLIS);
    }
  }

  dropFinished() {
    const now = performance.now();
    this.all = this.all.filter((dot) => dot.start + dot.duration > now);
  }

  /** @param {Step} step @param {string} name @param {number} start @param {number} duration */
  #add(step, name, start, duration) {
    step.arrows.slice(0, MOST_DOTS).forEach((arrow, index) => {
      const key = `${step.number}.${index}.${start}`;
      this.all.push({ key, arrow, life: step.life, name, start: start + arrow.stage * duration, duration });
    });
  }
}
