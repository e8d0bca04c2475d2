/* picture.h: a view as a PNG. Threads: the view's. */
#pragma once

#include "service/read/view.h"
#include "service/voxel/picture/painter.h"

/* Fails at once if the picture is past a limit. */
Status picture_check(const Camera *camera);

/* Appends the PNG, for a camera that has passed the check. Tasks in the spare slots of `pool`, which may be NULL, paint
 * some of it, and leave when other work waits there. The bytes are the same with any number of them. */
Status picture_png(const View *view, const PictureSpec *spec, Pool *pool, Buffer *png);

/* It lasts as long as the view. */
ScenerySource picture_source(const View *view);
