/* memlib.h - for the files that implement the lab's memlib.h. */
#pragma once
#define MM_BOOL_INTERFACE /* every edition's memlib is a subset of this one */
#include <memlib.h>

#define EXPORT __attribute__((visibility("default")))
#define ALIAS(name) __attribute__((visibility("default"), alias(#name)))
