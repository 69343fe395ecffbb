// Puts the parts of the page together, and draws it again when something has changed.
import { Breaking } from "page/breaking.js";
import { Events } from "page/events.js";
import { Header } from "page/header.js";
import { html } from "page/html.js";
import { Layout } from "page/layout.js";
import { Life } from "page/life.js";
import { Picture } from "page/picture.js";
import { Player } from "page/player.js";
import { follow, perform } from "page/server.js";
import { steerByKey, Transport } from "page/transport.js";
import { Trying } from "page/trying.js";
import { visiblePart } from "page/visible.js";
import { render } from "preact";

/** @import { Setup, State, Step } from "page/types.js" */

/** @type {Setup} */
const setup = JSON.parse(document.getElementById("setup")?.textContent ?? "");
const FIRST_MODE = /** @type {const} */ ({ live: "live", story: "playing", replay: "paused" });
const TABS = setup.mode === "live" ? ["Events", "Message", "Break it", "Try it"] : ["Events", "Message"];

const player = new Player(FIRST_MODE[setup.mode], drawSoon);
/** One for each choice of lesson. @type {Map<string, Layout>} */
const layouts = new Map();
/** What the user has chosen, and what there is to tell them. The lesson is in the address, so it survives a reload. */
const view = {
  lesson: location.hash.match(/^#(lesson\d\d)$/)?.[1] ?? "",
  tab: setup.life === 0 ? "Events" : "Message",
  life: setup.life,
  connected: true,
  error: "",
};
let drawing = false;

/** @param {Partial<typeof view>} changes */
function set(changes) {
  Object.assign(view, changes);
  drawSoon();
}

function drawSoon() {
  if (drawing) return;
  drawing = true;
  requestAnimationFrame(() => {
    drawing = false;
    player.dots.dropFinished();
    render(html`<${App} />`, document.body);
  });
}

/** @param {Record<string, string>} request */
async function act(request) {
  player.goLive();
  set({ error: "" });
  set({ error: await perform(request) });
}

/** @param {string} lesson */
function showLesson(lesson) {
  history.replaceState(null, "", `#${lesson}`);
  set({ lesson });
}

/** @param {number} life */
function showMessage(life) {
  if (life === 0) return;
  set({ life, tab: "Message" });
  requestAnimationFrame(() => document.querySelector("section")?.focus()); // the event that had the focus has gone
}

function App() {
  const { timeline } = player;
  const shown = visiblePart(timeline.state, view.lesson);
  const layout = layouts.get(view.lesson) ?? new Layout();
  layouts.set(view.lesson, layout);
  const story = timeline.steps.findLast((step, index) => index < timeline.position && step.kind === "story");
  const crowded = player.mode === "live" && player.dots.crowdedUntil > performance.now();
  const vhosts = new Set([...shown.boxes.values()].map((box) => box.vhost));
  return html`<${Header} setup=${setup} state=${timeline.state} lesson=${view.lesson} onLesson=${showLesson} />
    <main class=${crowded ? "crowded" : ""}>
      ${setup.cause && html`<p class="banner cause" tabindex="0">${setup.cause}</p>`}
      ${story && html`<p class="banner story">${story.text}</p>`}
      ${!view.connected && html`<p class="banner cause" role="status">The command that serves this page has stopped. The page goes on when it is back.</p>`}
      ${shown.boxes.size === 0 && setup.mode === "live" && html`<${WhatToRun} />`}
      <${Picture} state=${shown} layout=${layout} dots=${player.dots.all} severalVhosts=${vhosts.size > 1}
        marked=${player.mode === "live" ? undefined : timeline.current} onMessage=${showMessage} />
      <p class="legend">
        ${crowded && html`<b role="status">Too many messages to draw each one, so they are grouped. The numbers are exact.</b>`}
        <span class="solid">binding</span> <span class="dashed">dead letters</span> <span class="dotted">alternate</span>
      </p>
    </main>
    <aside>
      <nav>
        ${TABS.map((tab) => html`<button type="button" aria-pressed=${tab === view.tab} onClick=${() => set({ tab, error: "" })}>${tab}</button>`)}
      </nav>
      ${view.error && html`<p class="banner cause" role="alert">${view.error}</p>`}
      <section key=${view.tab} tabindex="0" aria-label=${view.tab}>${panel(shown)}</section>
    </aside>
    <${Transport} player=${player} setup=${setup} />`;
}

/** @param {State} shown */
function panel(shown) {
  const { timeline } = player;
  /** @param {number} stepNumber */
  const seek = (stepNumber) => player.seekStep(stepNumber);
  /** @param {Step} step */
  const choose = (step) => (step.life === 0 ? seek(step.number) : showMessage(step.life));
  switch (view.tab) {
    case "Message":
      return html`<${Life} timeline=${timeline} shown=${shown} life=${view.life} onSeek=${seek} />`;
    case "Break it":
      return html`<${Breaking} state=${timeline.state} act=${act} />`;
    case "Try it":
      return html`<${Trying} shown=${shown} act=${act} />`;
    default:
      return html`<${Events} timeline=${timeline} shown=${shown} all=${view.lesson === ""} onStep=${choose} />`;
  }
}

function WhatToRun() {
  return html`<div class="empty">
    <h3>Nothing to show yet</h3>
    <p>Run a main from your IDE, or in another terminal:</p>
    <pre>./workshop run 01 Producer${"\n"}./workshop run 01 Consumer</pre>
    <p>Any program that connects to localhost:5672 appears here, in any language.</p>
  </div>`;
}

document.title = `${setup.title} · RabbitMQ workshop`;
addEventListener("keydown", (event) => steerByKey(player, event));
setInterval(drawSoon, 500); // clears away finished dots, and the notice about groups
if (setup.recording === null) {
  follow(
    // What now answers at this address may be another story, or up in place of a story.
    (update) => (view.connected ? player.receive(update) : location.reload()),
    () => set({ connected: false }),
  );
} else {
  player.receive(setup.recording);
  player.seekStep(setup.moment);
}
