// Time: following the broker live, playing slowly, or standing still.
import { Dots, HOP_MILLIS, stagesOf } from "page/dots.js";
import { Timeline } from "page/timeline.js";

/** @import { Step, Update } from "page/types.js" */

const SET_UP_MILLIS = 250;
const READING_MILLIS = 2_200;

/** @param {Step | undefined} step */
function millisToTakeIn(step) {
  if (step === undefined) return SET_UP_MILLIS;
  const reading = ["story", "fault", "note"].includes(step.kind) || step.gone ? READING_MILLIS : SET_UP_MILLIS;
  return Math.max(reading, stagesOf(step) * HOP_MILLIS);
}

export class Player {
  timeline = new Timeline();
  dots = new Dots();
  speed = 1;
  #timer = 0;
  #changed;
  #canBeLive;
  /** The names of the messages that have dots, by their lives. @type {Map<number, string>} */
  #names = new Map();

  /** @param {"live" | "playing" | "paused"} mode @param {() => void} changed */
  constructor(mode, changed) {
    this.mode = mode;
    this.#canBeLive = mode === "live";
    this.#changed = changed;
  }

  get moving() {
    return this.mode === "live" || (this.mode === "playing" && !this.timeline.atEnd);
  }

  playOrPause() {
    if (this.moving) this.pause();
    else this.play();
  }

  /** @param {Update} update */
  receive(update) {
    this.timeline.add(update);
    if (update.start !== null) this.dots.all = [];
    if (this.mode === "live") {
      this.timeline.seek(Infinity);
      for (const step of update.start === null ? update.steps : []) this.dots.queueUp(step, this.#nameLive(step));
    } else if (this.mode === "playing" && this.#timer === 0) {
      this.#playNext();
    }
    this.timeline.forgetOldest();
    this.#changed();
  }

  goLive() {
    this.seek(Infinity);
    this.mode = "live";
  }

  /** From the start, if a recording is at its end. */
  play() {
    if (this.timeline.atEnd && !this.#canBeLive) this.seek(0);
    this.pause();
    this.mode = "playing";
    this.#playNext();
  }

  pause() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.mode = "paused";
    this.dots.all = [];
    this.#changed();
  }

  /** @param {number} position */
  seek(position) {
    this.pause();
    this.timeline.seek(position);
  }

  /** @param {number} stepNumber */
  seekStep(stepNumber) {
    this.seek(this.timeline.steps.findIndex((step) => step.number === stepNumber) + 1);
  }

  /** @param {1 | -1} direction */
  step(direction) {
    this.pause();
    const before = this.timeline.position;
    this.timeline.step(direction);
    if (this.timeline.position > before) this.#animateCurrent();
  }

  /** @param {number} life */
  nameOf(life) {
    return this.timeline.steps.findLast((step) => step.life === life && step.message !== null)?.message?.name ?? "";
  }

  #playNext() {
    this.#timer = 0;
    if (!this.timeline.atEnd) {
      this.timeline.step(1);
      this.#animateCurrent();
      this.#timer = setTimeout(() => this.#playNext(), millisToTakeIn(this.timeline.current) / this.speed);
    } else if (this.#canBeLive) {
      this.mode = "live";
    }
    this.#changed();
  }

  #animateCurrent() {
    const step = this.timeline.steps[this.timeline.position - 1];
    this.dots.showOnly(step, this.nameOf(step?.life ?? 0), this.speed);
  }

  /** Quicker than a search through all steps, which matters under load. @param {Step} step */
  #nameLive(step) {
    if (this.#names.size > 1_000) this.#names.clear();
    if (step.message !== null) this.#names.set(step.life, step.message.name);
    return this.#names.get(step.life) ?? "";
  }
}
