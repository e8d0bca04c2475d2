/* pictures.h: deletes the stored pictures that are no texture of any world, once it is safe to. Threads: any. */
#pragma once

#include "service/database/writer.h"

typedef struct Pictures Pictures;

/* Release it with free(). */
Pictures *pictures_create(Store *store, Writer *writer);
/* A texture was replaced or deleted. */
void pictures_note_orphans(Pictures *pictures);
/* Nothing is deleted between these two: a copy may be about to name a picture that no stored row does any more. */
void pictures_hold(Pictures *pictures);
void pictures_release(Pictures *pictures);
/* The caller keeps uploads and forks away meanwhile. */
Status pictures_collect(Pictures *pictures);
