// Templates, and the few words that every part needs. Preact puts each value in as text, never as markup.
import htm from "htm";
import { h } from "preact";

export const html = htm.bind(h);

/** @param {number} value */
export const number = (value) => value.toLocaleString("en");

/** The kind and the name in a box's id, which still tell when the box is gone. @param {string} id */
export function describe(id) {
  const [kind = "", length = "0"] = id.split(":", 2);
  const name = id.slice(kind.length + length.length + Number(length) + 3);
  return { kind, name: name === "" && kind === "exchange" ? "(default)" : name };
}

/** The part that a lesson's names share is set small, and only once. @param {string} name */
export function withSmallPrefix(name) {
  const prefix = name.match(/^(lesson\d\d[. ]|amq\.)/)?.[0] ?? "";
  const rest = name.slice(prefix.length).replace(/ lesson\d\d\./, " ");
  return html`<i>${prefix}</i><wbr />${breakable(rest.replace(/^(\S+) \1$/, "$1"))}`;
}

/** Lets a long name break after its dots. @param {string} name */
export const breakable = (name) => name.split(/(?<=[._@])/).flatMap((part) => [part, h("wbr", null)]);
