// One message: its sequence diagram, the reasons for its way, its body and its properties.
import { breakable, describe, html, number } from "page/html.js";

/** @import { Timeline } from "page/timeline.js" */
/** @import { State, Step } from "page/types.js" */

const MOST_STEPS = 80;

/** @param {{ timeline: Timeline, shown: State, life: number, onSeek: (stepNumber: number) => void }} props */
export function Life({ timeline, shown, life, onSeek }) {
  const own = life === 0 ? [] : timeline.steps.filter((step) => step.life === life);
  const first = own[0];
  if (first === undefined) {
    return html`<p class="hint">Choose a message, in the picture or under Events, to see its life.</p>`;
  }
  const now = timeline.steps[timeline.position - 1]?.number ?? 0;
  const carrying = own.filter((step) => step.message !== null);
  const message = (carrying.findLast((step) => step.number <= now) ?? carrying[0])?.message;
  const end = Math.max(own.at(-1)?.number ?? 0, Math.min(now, first.number + MOST_STEPS));
  /** @param {Step} step */
  const isFaultMeanwhile = (step) =>
    ["fault", "repair"].includes(step.kind) && step.number > first.number && step.number <= end;
  const steps = timeline.steps.filter((step) => step.life === life || isFaultMeanwhile(step));
  const routed = own.filter((step) => step.kind === "publish" && !step.arrows[0]?.lost);
  return html`<h3 class="name">${message?.name}</h3>
    ${steps.length > MOST_STEPS && html`<p class="hint">The last ${MOST_STEPS} of its ${number(steps.length)} steps.</p>`}
    ${diagram(steps.slice(-MOST_STEPS), now, onSeek)}
    ${reasons(routed.findLast((step) => step.number <= now) ?? routed[0], shown)}
    ${
      message &&
      html`<h3>Body <small>${number(message.size)} bytes${message.hex && ", in hex"}${message.bytesShown < message.size && `, the first ${number(message.bytesShown)} shown`}</small></h3>
      <pre>${message.body}</pre>
      <h3>Properties</h3>
      <dl class="properties">
        ${Object.entries(message.properties).map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}
      </dl>`
    }`;
}

/**
 * One lifeline for each kind of box, so that it fits however many queues the message visits.
 * @param {Step[]} steps @param {number} now @param {(stepNumber: number) => void} onSeek
 */
function diagram(steps, now, onSeek) {
  const used = new Set(
    steps.flatMap((step) => step.arrows).flatMap(({ from, to }) => [describe(from).kind, describe(to).kind]),
  );
  const lanes = ["producer", "exchange", "queue", "consumer"].filter((kind) => used.has(kind));
  /** @param {string} id */
  const middle = (id) => ((lanes.indexOf(describe(id).kind) + 0.5) / lanes.length) * 100;
  return html`<div class="sequence" style=${{ "--lanes": Math.max(1, lanes.length) }}>
    <div class="lanes">${lanes.map((kind) => html`<span class=${kind}>${kind}</span>`)}</div>
    ${steps.map(
      (step) => html`<button type="button" key=${step.number} aria-label=${[step.text, ...step.outcomes].join(". ")}
        class="${step.number > now ? "later" : ""} ${step.number === now ? "current" : ""}" onClick=${() => onSeek(step.number)}>
        ${(step.arrows.length === 0 || step.kind === "expiry") && html`<span class="remark ${step.kind}">${step.text}</span>`}
        ${step.arrows.map(({ from, to, word, lost }) => {
          const [start, end] = [middle(from), middle(to)];
          const direction = start === end ? "loop" : start < end ? "right" : "left";
          const style = { marginLeft: `${Math.min(start, end)}%`, width: `${Math.abs(end - start)}%` };
          return html`<span class="move">
            <span class="word"><b>${word}</b> ${whoOrWhere(from, to, word)}${lost && ": lost"}</span>
            <span class="arrow ${direction} ${lost ? "lost" : ""}" style=${style}></span>
          </span>`;
        })}
        ${step.gone && html`<span class="remark bad">✗ ${step.outcomes.join(" ")}</span>`}
      </button>`,
    )}
  </div>`;
}

/** @param {string} from @param {string} to @param {string} word */
function whoOrWhere(from, to, word) {
  const [source, target] = [describe(from), describe(to)];
  if (target.kind === "producer") return "";
  if (source.kind === "consumer")
    return `${word === "taken back" || word === "auto-acked" ? "at" : "by"} ${source.name}`;
  return `to ${target.name === "(default)" ? "the default exchange" : target.name}`;
}

/** @param {Step | undefined} publish @param {State} shown */
function reasons(publish, shown) {
  if (publish === undefined) return null;
  const exchange = describe(publish.arrows[0]?.to ?? "").name;
  const vhost = shown.boxes.get(publish.arrows[0]?.to ?? "")?.vhost;
  const why = exchange === "(default)" ? "the key is not its name" : `it had no binding from ${exchange}`;
  const others = [...shown.boxes]
    .filter(
      ([id, box]) =>
        box.kind === "queue" && box.vhost === vhost && !publish.reasons.some((reason) => reason.queue === id),
    )
    .map(([id]) => ({ queue: id, reached: false, why }));
  const all = [...publish.reasons, ...others].sort((one, other) => Number(other.reached) - Number(one.reached));
  return html`<h3>Where it was routed <small>inferred from the bindings</small></h3>
    <ul class="reasons">
      ${all.map(
        (reason) => html`<li class=${reason.reached ? "reached" : ""}>
          <b>${reason.reached ? "✓" : "✗"} ${breakable(describe(reason.queue).name)}</b> ${reason.why}
        </li>`,
      )}
    </ul>`;
}
