/* label_place.h - finds room for the labels of a scatter plot. All lengths are pixels. */
#pragma once
#include <glib.h>
#include <stdbool.h>

struct point {
    double x, y;
};

struct segment {
    struct point from, to;
};

struct box {
    double left, top, right, bottom;
};

struct label {
    struct point point; /* what it names */
    double width, height;

    struct box box;
    int side;              /* of its point: -1 left, 0 above or below, 1 right */
    bool has_leader;       /* it is too far away, or too near other points, to do without one */
    struct segment leader; /* from the rim of the point's marker to the box */
};

/* Fills in the second half of each label. Every box is inside `frame` and clear of all other boxes
 * and points; if there is no room for that, the result is false. As far as it can, it keeps leaders
 * short, apart and out of boxes, and boxes off `lines` (of struct segment). It is deterministic. */
bool labels_place(struct label *labels, size_t count, struct box frame, const GArray *lines);
