/* board.h: who is where in each world, on this daemon and on others. Only the newest of each is kept, and nothing is
 * stored. Threads: any. */
#pragma once

#include "api/presence/scene.h"

typedef struct Board Board;
/* One world's part of it. */
typedef struct Room Room;

/* If it `is_relayed`, it remembers that a troupe has left until board_collect() has told of that. */
Board *board_create(bool is_relayed);
/* Once every room has been left. */
void board_destroy(Board *board);

/* Both take the reference, in place of the troupe with the same source. One with no movers leaves. The first can fail
 * for lack of room. A troupe from another daemon leaves by itself unless it is heard of again. */
Status board_show(Board *board, const Troupe *troupe);
void board_hear(Board *board, const Troupe *troupe);
/* Appends references to this daemon's troupes that have changed, or are due to be repeated, with ARRAY_PUSH. */
void board_collect(Board *board, const Troupe ***troupes, size_t *count);
/* Ten times a second: what has changed becomes the next scene. */
void board_tick(Board *board);

Room *board_enter(Board *board, const char *world_id);
void board_leave(Board *board, Room *room);
/* It rises with each scene. */
uint64_t room_serial(const Room *room);
/* A reference to the newest. */
const Scene *board_look(Board *board, Room *room, uint64_t *serial);
