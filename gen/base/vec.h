// Growable arrays in an arena. A zeroed one is empty. Grow each in the arena that it began in, and
// never through a copy of its header: growing may move and release the items.
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define VEC(Type)               \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

// Returns `items`, moved if it must be to hold `wanted` of them.
static inline void *vec_room(Arena *arena, void *items, size_t *capacity, size_t wanted,
                             size_t size)
{
    if (wanted <= *capacity)
        return items;
    size_t old = *capacity, doubled = old ? old * 2 : 4;
    *capacity = wanted > doubled ? wanted : doubled;
    return arena_grow(arena, items, old * size, *capacity * size);
}

// NOLINTBEGIN(bugprone-sizeof-expression, bugprone-macro-parentheses)

#define vec_reserve(arena, vec, more)                                                      \
    ((vec)->items = vec_room(arena, (vec)->items, &(vec)->capacity, (vec)->count + (more), \
                             sizeof *(vec)->items))

// Takes the value last and variadic, so that it may be a compound literal.
#define vec_push(arena, vec, ...) \
    (vec_reserve(arena, vec, 1), (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)

#define vec_append(arena, vec, other)       \
    do {                                    \
        __auto_type appending = (other);    \
        EACH (appended, appending)          \
            vec_push(arena, vec, appended); \
    } while (0)

// The items from position `first` on, to read and never to grow.
#define vec_from(vec, first) ((__typeof__(vec)){(vec).items + (first), (vec).count - (first), 0})

// Empties a copy of an array's header, so that it can grow apart from the original.
#define vec_detach(vec) ((vec)->items = NULL, (vec)->count = (vec)->capacity = 0)

#define vec_last(vec) ((vec).items[(vec).count - 1])

#define vec_sort(vec, compare) \
    ((vec)->count > 1 ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

// Loops with `name` as each item, or as its address. The array must not grow meanwhile. It
// is evaluated at every step, so it must not be a call that makes a new one.
#define EACH(name, vec)                                                                \
    for (__typeof__(*(vec).items) name, *name##_at = (vec).items;                      \
         name##_at && name##_at < (vec).items + (vec).count && (name = *name##_at, 1); \
         name##_at++)
#define EACH_REF(name, vec)                                                                      \
    for (__typeof__(*(vec).items) *name = (vec).items; name && name < (vec).items + (vec).count; \
         name++)

// Whether `condition` holds with `name` as some item. It stops at the first.
#define vec_any(vec, name, condition)         \
    __extension__({                           \
        bool name##_found = false;            \
        EACH (name, vec)                      \
            if ((name##_found = (condition))) \
                break;                        \
        name##_found;                         \
    })

// Keeps, in their order, the items for which `condition` holds with `name` as the item.
#define vec_filter(vec, name, condition)            \
    do {                                            \
        size_t name##_kept = 0;                     \
        EACH (name, *(vec))                         \
            if (condition)                          \
                (vec)->items[name##_kept++] = name; \
        (vec)->count = name##_kept;                 \
    } while (0)

// Keeps the first of each run of items that `compare` finds equal.
#define vec_unique(vec, compare) \
    vec_filter(vec, item, !item_kept || compare(&(vec)->items[item_kept - 1], &item) != 0)
// NOLINTEND(bugprone-sizeof-expression, bugprone-macro-parentheses)
