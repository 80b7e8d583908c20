/* node.h - doubly linked lists whose heads are words of the heap. */
#pragma once
#include "heap.h"

struct OVERLAY node {
    uint32_t next;
    uint32_t link; /* the offset of the word that points here: the head, or another's `next` */
};

static inline struct node *node_at(uint32_t offset) { return heap_at(offset); }

static inline void node_push(uint32_t *head, struct node *node)
{
    uint32_t next = *head;
    *node = (struct node){next, heap_offset(head)};
    *head = heap_offset(node);
    node_at(next)->link = heap_offset(node);
}

static inline void node_unlink(struct node node)
{
    *(uint32_t *)heap_at(node.link) = node.next;
    node_at(node.next)->link = node.link;
}
