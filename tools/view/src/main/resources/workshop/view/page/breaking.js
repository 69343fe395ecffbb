// The buttons that cause faults.
import { html } from "page/html.js";

/** @import { State } from "page/types.js" */

/** What can be done to a node, by its trouble. @type {Record<string, string[]>} */
const ACTIONS = {
  "": ["kill", "freeze", "restart", "raise alarm"],
  alarm: ["kill", "freeze", "restart", "clear alarm"],
  frozen: ["kill", "thaw"],
  down: ["start"],
  starting: ["kill"],
};

/** @param {{ state: State, act: (request: Record<string, string>) => void }} props */
export function Breaking({ state, act }) {
  const boxes = [...state.boxes.values()];
  const connected = boxes.filter((box) => box.numbers.connection !== undefined && box.trouble !== "disconnected");
  const clients = new Map(connected.map((box) => [String(box.numbers.connection), box.name]));
  /**
   * A double click counts once: by its second click, "thaw" or the next client may be in this button's place.
   * @param {string} words @param {Record<string, string>} request
   */
  const button = (words, request) =>
    html`<button type="button" onClick=${(/** @type {MouseEvent} */ click) => click.detail < 2 && act(request)}>${words}</button>`;
  return html`${boxes
    .filter((box) => box.kind === "node")
    .map(
      (node) => html`<fieldset>
        <legend>${node.name} <small>${node.trouble}</small></legend>
        ${ACTIONS[node.trouble]?.map((action) => button(action, { action, node: node.name }))}
      </fieldset>`,
    )}
    <fieldset>
      <legend>The network</legend>
      ${button("swallow the next confirm", { action: "swallow confirm" })}
      ${button("swallow the next ack", { action: "swallow ack" })}
      <p class="hint">Its connection is cut too: TCP never loses bytes from the middle.</p>
    </fieldset>
    <fieldset>
      <legend>One client</legend>
      ${[...clients].map(([connection, name]) => button(`cut ${name}`, { action: "cut", connection }))}
      ${clients.size === 0 && html`<p class="hint">No producer or consumer is connected.</p>`}
    </fieldset>`;
}
