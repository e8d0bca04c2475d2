/* params_json.h: a generator's `params` in JSON. Threads: any. */
#pragma once

#include "api/wire/field.h"
#include "service/base/bytes.h"
#include "service/voxel/generator/generator.h"

/* Into a spec that has its kind and that kind's standard parameters. */
Status params_from_json(Field params, const BlockTable *blocks, GeneratorSpec *spec);
/* Into an open object, as "params". */
void params_put(Buffer *out, const GeneratorSpec *spec, const BlockTable *blocks);
