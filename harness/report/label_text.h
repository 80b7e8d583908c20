/* label_text.h - how much room text takes, in pixels. An SVG's viewer picks the font, so widths
 * are estimates that hold for the widest common one, DejaVu Sans. */
#pragma once

double label_width(const char *text, double font_size);

/* The text, with an ellipsis for its middle if it is wider than `width`. */
const char *label_shorten(const char *text, double font_size, double width);
