// The list of what has happened, newest first.
import { html } from "page/html.js";

/** @import { Timeline } from "page/timeline.js" */
/** @import { State, Step } from "page/types.js" */

const LISTED = 60;

/** @param {{ timeline: Timeline, shown: State, all: boolean, onStep: (step: Step) => void }} props */
export function Events({ timeline, shown, all, onStep }) {
  /** @param {Step} step */
  const concernsWhatIsShown = (step) =>
    all || ["fault", "repair"].includes(step.kind) || Object.keys(step.changes.boxes).some((id) => shown.boxes.has(id));
  const steps = [];
  for (let index = timeline.position - 1; index >= 0 && steps.length < LISTED; index--) {
    const step = timeline.steps[index];
    if (step?.text && concernsWhatIsShown(step)) steps.push(step);
  }
  if (steps.length === 0) return html`<p class="hint">Nothing has happened yet.</p>`;
  return html`<p class="hint">Newest first. Choose a message to see its life.</p>
    <ol class="events">
      ${steps.map(
        (step) => html`<li key=${step.number} class="${step.kind} ${step.gone ? "bad" : ""}">
          <button type="button" onClick=${() => onStep(step)}>
            <span aria-hidden="true">${sign(step)}</span>
            <span>${step.text}${step.outcomes.map((outcome) => html`<small>${outcome}</small>`)}</span>
          </button>
        </li>`,
      )}
    </ol>`;
}

/** @param {Step} step */
function sign(step) {
  if (step.gone || step.arrows.some((arrow) => arrow.lost)) return "✗";
  if (step.kind === "fault") return "!";
  if (step.kind === "ack" || step.kind === "confirm") return "✓";
  return step.life === 0 ? "·" : "→";
}
