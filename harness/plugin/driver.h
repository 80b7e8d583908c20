/* driver.h - what a course's mdriver.c shows of its formula: the line that it prints, the constants
 * that it uses, and how it sums. This is evidence and not proof, so a doubt withholds the index. */
#pragma once
#include "model/scoring.h"

/* Its text without comments, lent; NULL if `path` is NULL or cannot be read. */
const char *driver_read(const char *path);

/* Whether it names this identifier. With no driver, every one may be meant. */
bool driver_uses(const char *driver, const char *name);

/* Sets the mean, the rounding and the limit on static data as the driver has them. */
void driver_adjust(const char *driver, struct scoring *scoring);

/* Why its formula may be another than the scoring's, as a phrase; or NULL. */
const char *driver_doubt(const char *driver, const struct scoring *scoring);

/* Whether it takes only -1 for a failure of mm_init, which may then return an address. */
bool driver_allows_negative_init(const char *driver);
