/**
 * Runs an answer on a clock that a check can hurry, so that a timeout of half a minute costs no time. The broker and the
 * client stay real. Start with {@link workshop.durability.checking.Program}.
 */
package workshop.durability.checking;
