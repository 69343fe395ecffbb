// What the server sends. The Java records of the same names say what each field means.

/**
 * @typedef {object} Box
 * @property {"producer" | "exchange" | "queue" | "consumer" | "node" | "counts"} kind
 * @property {string} vhost
 * @property {string} name
 * @property {string} note
 * @property {string} trouble
 * @property {Record<string, number>} numbers
 */

/** @typedef {{ kind: string, from: string, to: string, label: string }} Route */
/** @typedef {{ from: string, to: string, word: string, stage: number, lost: boolean }} Arrow */
/** @typedef {{ queue: string, reached: boolean, why: string }} Reason */
/** @typedef {{ boxes: Record<string, Box | null>, routes: Record<string, Route | null> }} Changes */

/**
 * @typedef {object} Contents
 * @property {string} name
 * @property {string} body
 * @property {boolean} hex
 * @property {number} size
 * @property {number} bytesShown
 * @property {Record<string, string>} properties
 */

/**
 * @typedef {object} Step
 * @property {number} number
 * @property {string} kind
 * @property {string} text
 * @property {number} life
 * @property {Contents | null} message
 * @property {Arrow[]} arrows
 * @property {Reason[]} reasons
 * @property {string[]} outcomes
 * @property {boolean} gone
 * @property {Changes} changes
 */

/** @typedef {{ start: Changes | null, steps: Step[], kept: number }} Update */

/**
 * @typedef {object} Setup
 * @property {"live" | "story" | "replay"} mode
 * @property {string} title
 * @property {string} cause
 * @property {number} moment
 * @property {number} life
 * @property {Update | null} recording
 */

/**
 * The picture at one moment.
 * @typedef {{ boxes: Map<string, Box>, routes: Map<string, Route> }} State
 */

export {};
