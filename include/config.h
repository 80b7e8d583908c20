/* config.h - the csapp edition's constants, for an mm.c that includes them and has no lab folder.
 */
#pragma once

#define ALIGNMENT 8
#define MAX_HEAP (20 * (1 << 20))
