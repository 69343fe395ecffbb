/** Follows the journal's events, and works out what each one changes in the picture. The page's script only draws. */
@NullMarked
package workshop.view.scene;

import org.jspecify.annotations.NullMarked;
