// The two conversations with the command that serves the page.
/** @import { Update } from "page/types.js" */

/**
 * The browser reconnects by itself, and the server then sends all that it has.
 * @param {(update: Update) => void} onUpdate
 * @param {() => void} onLoss
 */
export function follow(onUpdate, onLoss) {
  const source = new EventSource("/steps");
  source.onmessage = (event) => onUpdate(JSON.parse(event.data));
  source.onerror = onLoss;
}

/** Returns what went wrong, or the empty text. @param {Record<string, string>} request */
export async function perform(request) {
  try {
    const response = await fetch("/actions", { method: "POST", body: JSON.stringify(request) });
    return response.ok ? "" : await response.text();
  } catch {
    return "./workshop up does not answer.";
  }
}
