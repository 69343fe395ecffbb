/** What a test works with: a sandbox on real servers, faults, and the Ledger. */
@NullMarked
package workshop.lab;

import org.jspecify.annotations.NullMarked;
