// The title, the choice of lesson, the nodes and the running totals.
import { html, number } from "page/html.js";
import { lessonsIn } from "page/visible.js";

/** @import { Setup, State } from "page/types.js" */

const TOTALS = {
  sent: "Messages published. A resend of one that was never confirmed counts once.",
  confirmed: "Confirms that reached their producer.",
  acked:
    "Deliveries that RabbitMQ has settled, by an ack or by autoAck. The wire cannot show whether the work was done.",
  redelivered: "Deliveries of a message that had been delivered before.",
  gone: "Messages dropped with nobody told: lost on the way, unroutable, or rejected, expired or deleted with nowhere to go.",
};

/** @param {{ setup: Setup, state: State, lesson: string, onLesson: (lesson: string) => void }} props */
export function Header({ setup, state, lesson, onLesson }) {
  const lessons = [...new Set([...lessonsIn(state), lesson])].filter(Boolean);
  const nodes = [...state.boxes.values()].filter((box) => box.kind === "node");
  const totals = state.boxes.get("counts")?.numbers ?? {};
  /** @param {Event} event */
  const choose = (event) => onLesson(/** @type {HTMLSelectElement} */ (event.target).value);
  return html`<header>
    <h1 title=${setup.title}>${setup.title}</h1>
    ${
      setup.mode === "live" &&
      html`<select aria-label="Show" value=${lesson} onChange=${choose}>
        <option value="">Everything</option>
        ${lessons.map((each) => html`<option value=${each}>Lesson ${each.slice(-2)}</option>`)}
      </select>`
    }
    <ul class="nodes" aria-label="Nodes">
      ${nodes.map(
        (node) => html`<li class=${node.trouble ? "bad" : ""} title=${node.name}>
          ${node.trouble ? "✗" : "●"} ${node.name.replace(/@.*/, "")} ${node.trouble}
        </li>`,
      )}
    </ul>
    <dl class="totals">
      ${Object.entries(TOTALS).map(
        ([word, meaning]) => html`<div title=${meaning} class=${word === "gone" && totals[word] ? "bad" : ""}>
          <dt>${word}</dt><dd data-total=${word}>${number(totals[word] ?? 0)}</dd>
        </div>`,
      )}
    </dl>
  </header>`;
}
