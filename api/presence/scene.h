/* scene.h: all the movers of one world at one moment, found by box. Threads: any, as a scene is immutable. */
#pragma once

#include "api/presence/troupe.h"

typedef struct Scene Scene;

/* It takes references of its own to the troupes. */
Scene *scene_create(const Troupe *const *troupes, size_t count);
const Scene *scene_retain(const Scene *scene);
/* NULL is ignored. */
void scene_release(const Scene *scene);

/* Up to `room` of those in the box. They last as long as the scene. */
size_t scene_find(const Scene *scene, VoxelBox box, const Mover **movers, size_t room);
