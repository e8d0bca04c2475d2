/* legacy_table.h: the blocks of Minecraft 1.12, by id. For legacy.c only. Threads: any. */
#pragma once

/* What a block takes from its neighbours, and is to them. Those after ROLE_CUBE take something. */
typedef enum {
    ROLE_NONE,
    ROLE_CUBE, /* fences, panes and walls join it */
    ROLE_SOIL, /* a cube too, as the next is */
    ROLE_NOTE,
    ROLE_STAIRS,
    ROLE_FENCE,
    ROLE_PANE,
    ROLE_WALL,
    ROLE_GATE,
    ROLE_DOOR,
    ROLE_TALL_PLANT,
    ROLE_CHEST,
    ROLE_WIRE,
    ROLE_REPEATER,
    ROLE_TRIPWIRE,
    ROLE_STEM,
    ROLE_VINE,
    ROLE_FIRE,
    ROLE_CHORUS,
} LegacyRole;

/* A pattern spells a state from bits: the meta, with the key's detail above it. "{c}" is the number in
 * the bits of that hexadecimal mask, and "{c:a|b}" the choice that it counts to, or the first if there are too few.
 * "{?c:a|b}" asks only whether any of them is set. "*" is the old name. */
typedef struct {
    const char *name; /* NULL if the id was never used */
    LegacyRole role;
    const char *pattern;
} LegacyBlock;

enum { LEGACY_IDS = 256 };

extern const LegacyBlock legacy_blocks[LEGACY_IDS];
