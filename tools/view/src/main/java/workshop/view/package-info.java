/** The page: the journal, drawn. It is served live, or saved as a replay. */
@NullMarked
package workshop.view;

import org.jspecify.annotations.NullMarked;
