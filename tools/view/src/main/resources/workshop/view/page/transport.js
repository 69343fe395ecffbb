// The sentence for this moment, and the controls of time.
import { html } from "page/html.js";
/** @import { Player } from "page/player.js" */
/** @import { Setup } from "page/types.js" */

/** @param {{ player: Player, setup: Setup }} props */
export function Transport({ player, setup }) {
  const { timeline, mode, moving } = player;
  const step = timeline.current;
  /** @param {Event} event */
  const chosen = (event) => Number(/** @type {HTMLInputElement} */ (event.target).value);
  /** @param {Event} event */
  const setSpeed = (event) => {
    player.speed = chosen(event);
  };
  return html`<footer>
    <p class="now ${step?.gone ? "bad" : ""}" aria-live=${mode === "paused" ? "polite" : "off"}>
      <b>${step?.kind === "story" ? "" : step?.text}</b> ${step?.outcomes.join(" ")}
    </p>
    <div class="transport">
      <button type="button" title="Left arrow" onClick=${() => player.step(-1)}>Back</button>
      <button type="button" class="main" title="Space" onClick=${() => player.playOrPause()}>
        ${moving ? "Pause" : "Play"}
      </button>
      <button type="button" title="Right arrow" onClick=${() => player.step(1)}>Step</button>
      <input type="range" aria-label="Time" min="0" max=${timeline.steps.length} value=${timeline.position}
        onInput=${(/** @type {Event} */ event) => player.seek(chosen(event))} />
      <select aria-label="Speed" onChange=${setSpeed}>
        ${[1, 3, 10].map((speed) => html`<option value=${speed}>${speed}×</option>`)}
      </select>
      ${
        setup.mode === "live" &&
        html`<button type="button" aria-pressed=${mode === "live"} onClick=${() => player.goLive()}>
          ${mode === "live" ? "● Live" : "Go live"}
        </button>`
      }
      ${setup.moment > 0 && html`<button type="button" onClick=${() => player.seekStep(setup.moment)}>To the failure</button>`}
      ${setup.mode !== "replay" && html`<a href="/replay.html" download>Save</a>`}
    </div>
  </footer>`;
}

/** Keys that a focused control has no use for. @param {Player} player @param {KeyboardEvent} event */
export function steerByKey(player, event) {
  const focus = /** @type {HTMLElement} */ (event.target);
  if (focus.matches("input, select, textarea") || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
    player.step(event.key === "ArrowLeft" ? -1 : 1);
  } else if (event.key === " " && !focus.matches("button, a")) {
    player.playOrPause();
  } else {
    return;
  }
  event.preventDefault();
}
