// The forms that publish a message and change bindings.
import { describe, html } from "page/html.js";
/** @import { Box, State } from "page/types.js" */

/** @param {{ shown: State, act: (request: Record<string, string>) => void }} props */
export function Trying({ shown, act }) {
  /** @param {string} kind */
  const named = (kind) => [...shown.boxes].filter(([, box]) => box.kind === kind && box.name !== "");
  const exchanges = named("exchange");
  const queues = named("queue");
  /** @param {string} id */
  const exchangeFields = (id) => ({
    vhost: shown.boxes.get(id)?.vhost ?? "/",
    exchange: shown.boxes.get(id)?.name ?? "",
  });
  /** @param {string} action @returns {(event: SubmitEvent) => void} */
  const submit = (action) => (event) => {
    event.preventDefault();
    const form = new FormData(/** @type {HTMLFormElement} */ (event.target));
    /** @param {string} name */
    const field = (name) => String(form.get(name) ?? "");
    const queue = shown.boxes.get(field("queue"))?.name ?? "";
    act({ action, ...exchangeFields(field("exchange")), queue, key: field("key"), body: field("body") });
  };
  /** @param {[string, Box][]} boxes */
  const options = (boxes) => boxes.map(([id, box]) => html`<option key=${id} value=${id}>${box.name}</option>`);
  // A binding by headers cannot be named by its key.
  const bindings = [...shown.routes.values()].filter(
    (route) =>
      route.kind === "binding" && route.to.startsWith("queue") && shown.boxes.get(route.from)?.note !== "headers",
  );
  return html`<form onSubmit=${submit("publish")} aria-label="Publish">
      <h3>Publish a message</h3>
      <label>Exchange <select name="exchange">${options(exchanges)}<option key="" value="">(default)</option></select></label>
      <label>Key <input name="key" /></label>
      <label>Body <input name="body" defaultValue="hello" /></label>
      <button class="main">Publish</button>
    </form>
    <form onSubmit=${submit("bind")} aria-label="Bind">
      <h3>Add a binding</h3>
      <label>Exchange <select name="exchange" required>${options(exchanges)}</select></label>
      <label>Queue <select name="queue" required>${options(queues)}</select></label>
      <label>Key <input name="key" /></label>
      <button class="main">Bind</button>
    </form>
    <ul class="bindings">
      ${bindings.map(({ from, to, label }) => {
        const queue = describe(to).name;
        return html`<li key=${from + to + label}>
          <span>${describe(from).name} → ${queue} <code>${label}</code></span>
          <button type="button" aria-label="Remove ${label} from ${queue}"
            onClick=${() => act({ action: "unbind", ...exchangeFields(from), queue, key: label })}>Remove</button>
        </li>`;
      })}
    </ul>`;
}
