/* Each label takes the cheapest free spot on rings around its point. Then neighbourhoods are lifted
 * and put back in a random order, and kept whenever that is cheaper. */
#include "report/label_place.h"
#include "util/random.h"
#include <math.h>
#include <string.h>

enum { MARKER_RADIUS = 7, FIRST_RING = 9, RING_STEP = 8 };
enum { NEIGHBOURS = 5, ROUNDS = 150, EFFORT = 100000 };

/* What a flaw costs, as pixels of leader. */
enum { COST_THROUGH_BOX = 300, COST_CROSSING = 60, COST_OVER_POINT = 25, COST_ON_LINE = 22 };

struct layout {
    struct label *labels; /* one that is lifted has a box of NANs, which touches nothing */
    size_t count;
    struct box frame;
    const GArray *lines;
};

static double distance(struct point a, struct point b)
{
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static struct box grow(struct box box, double margin)
{
    return (struct box){box.left - margin, box.top - margin, box.right + margin,
                        box.bottom + margin};
}

static struct box around(struct point p, double radius)
{
    return grow((struct box){p.x, p.y, p.x, p.y}, radius);
}

static bool boxes_touch(struct box a, struct box b)
{
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

static bool straddles(struct segment line, struct point a, struct point b)
{
    double dx = line.to.x - line.from.x, dy = line.to.y - line.from.y;
    return (dx * (a.y - line.from.y) - dy * (a.x - line.from.x)) *
               (dx * (b.y - line.from.y) - dy * (b.x - line.from.x)) <
           0;
}

static bool segments_cross(struct segment a, struct segment b)
{
    return straddles(a, b.from, b.to) && straddles(b, a.from, a.to);
}

static bool enters(struct segment s, struct box b)
{
    struct box bounds = {MIN(s.from.x, s.to.x), MIN(s.from.y, s.to.y), MAX(s.from.x, s.to.x),
                         MAX(s.from.y, s.to.y)};
    return boxes_touch(bounds, b) &&
           (straddles(s, (struct point){b.left, b.top}, (struct point){b.right, b.bottom}) ||
            straddles(s, (struct point){b.left, b.bottom}, (struct point){b.right, b.top}));
}

static void move(struct label *label, double radius, double angle)
{
    double dx = cos(angle), dy = sin(angle);
    struct point from = label->point, to = {from.x + radius * dx, from.y + radius * dy};
    label->side = fabs(dx) < 0.01 ? 0 : dx > 0 ? 1 : -1;
    double left = to.x + (label->side - 1) * label->width / 2;
    double top = to.y + ((label->side ? 0 : dy) - 1) * label->height / 2;
    label->box = (struct box){left, top, left + label->width, top + label->height};
    label->leader = (struct segment){
        {from.x + (MARKER_RADIUS - 2) * dx, from.y + (MARKER_RADIUS - 2) * dy}, to};
    label->has_leader = radius > FIRST_RING;
}

static void lift(struct label *label) { move(label, NAN, 0); }

static double cost_beside(const struct label *label, const struct label *other)
{
    /* Without a leader, a label must be plainly nearer to its own point than to any other. */
    double clearance = label->has_leader ? MARKER_RADIUS : 2 * MARKER_RADIUS;
    if (boxes_touch(grow(label->box, 1), other->box) ||
        boxes_touch(label->box, around(other->point, clearance)))
        return INFINITY;
    return COST_THROUGH_BOX * (enters(label->leader, grow(other->box, 1)) +
                               enters(other->leader, grow(label->box, 1))) +
           COST_CROSSING * segments_cross(label->leader, other->leader) +
           COST_OVER_POINT * enters(label->leader, around(other->point, MARKER_RADIUS - 2));
}

/* The cost of `label` in the place of labels[self]. It stops counting at `limit`. */
static double cost_of(const struct layout *layout, size_t self, const struct label *label,
                      double limit)
{
    struct box box = label->box, frame = layout->frame;
    if (box.left < frame.left || box.right > frame.right || box.top < frame.top ||
        box.bottom > frame.bottom || boxes_touch(box, around(label->point, MARKER_RADIUS)))
        return INFINITY;
    double cost = distance(label->point, label->leader.to) + (label->side ? 0 : 2);
    for (size_t i = 0; i < layout->count && cost < limit; i++)
        if (i != self)
            cost += cost_beside(label, &layout->labels[i]);
    for (guint i = 0; i < layout->lines->len && cost < limit; i++)
        cost += COST_ON_LINE * enters(g_array_index(layout->lines, struct segment, i), box);
    return cost;
}

static bool place(const struct layout *layout, size_t self)
{
    struct label trial = layout->labels[self];
    double best = INFINITY, reach = layout->frame.right - layout->frame.left;
    for (int radius = FIRST_RING; radius < MIN(best, reach); radius += RING_STEP) {
        int spots = 4 * MIN(3 + radius / RING_STEP, 16);
        for (int spot = 0; spot < spots; spot++) {
            move(&trial, radius, 2 * G_PI * spot / spots);
            double cost = cost_of(layout, self, &trial, best);
            if (cost < best - 1e-6) {
                best = cost;
                layout->labels[self] = trial;
            }
        }
    }
    return isfinite(best);
}

static double total_cost(const struct layout *layout)
{
    double total = 0;
    for (size_t i = 0; i < layout->count; i++)
        total += cost_of(layout, i, &layout->labels[i], INFINITY);
    return total;
}

static bool rearrange_near(const struct layout *layout, struct point centre, uint64_t *seed)
{
    size_t lifted[NEIGHBOURS], count = 0;
    for (size_t tries = 0; tries < 2 * layout->count && count < NEIGHBOURS; tries++) {
        size_t i = (size_t)random_between(seed, 0, layout->count - 1);
        struct label *label = &layout->labels[i];
        if (!isnan(label->box.left) && distance(label->point, centre) < label->width) {
            lift(label);
            lifted[count++] = i;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!place(layout, lifted[i]))
            return false;
    return true;
}

bool labels_place(struct label *labels, size_t count, struct box frame, const GArray *lines)
{
    struct layout layout = {labels, count, frame, lines};
    for (size_t i = 0; i < count; i++)
        lift(&labels[i]);
    for (size_t i = 0; i < count; i++)
        if (!place(&layout, i))
            return false;

    uint64_t seed = 0;
    double best = total_cost(&layout);
    /* A round's cost grows with the square of the crowd, so a large one gets fewer. */
    for (size_t round = 0; count && round < MIN(ROUNDS, EFFORT / count / count); round++) {
        g_autofree struct label *before = g_memdup2(labels, count * sizeof *labels);
        double cost = rearrange_near(&layout, labels[round % count].point, &seed)
                          ? total_cost(&layout)
                          : INFINITY;
        if (cost < best)
            best = cost;
        else
            memcpy(labels, before, count * sizeof *labels);
    }
    return true;
}
