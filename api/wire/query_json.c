#include "api/wire/query_json.h"

#include "api/wire/json_out.h"

#include <float.h>
#include <math.h>

enum { STANDARD_RAY_LENGTH = 256, MATTERS_LISTED_MAX = 16 };

Status matter_mask_from_json(Field list, unsigned *mask)
{
    size_t count;
    TRY(field_list(&list, MATTERS_LISTED_MAX, &count));
    *mask = list.value ? 0 : 1u << MATTER_SOLID;
    for (size_t i = 0; i < count; i++) {
        int matter = 0;
        TRY(field_keyword(field_item(&list, i), matter_names, MATTER_COUNT, &matter));
        *mask |= 1u << matter;
    }
    return STATUS_OK;
}

static Status check_length(const Field *field, double length)
{
    if (length <= LIMIT_RAY_LENGTH) return STATUS_OK;
    return FIELD_FAIL(STATUS_TOO_LARGE, field, "goes %.15g voxels, and the limit is %d; shorten it", length,
                      LIMIT_RAY_LENGTH);
}

Status ray_from_json(const Field *object, Ray *ray)
{
    TRY(field_object(object, NAMES("origin", "direction", "max_distance", "to")));
    const Field to = optional(object, "to"), direction = required(object, "direction"),
                distance = optional(object, "max_distance");
    *ray = (Ray){.max_distance = STANDARD_RAY_LENGTH};
    TRY(field_point(required(object, "origin"), &ray->origin));
    if (to.value) {
        Point end;
        if (direction.value || distance.value)
            return FIELD_FAIL(STATUS_INVALID, &to, "cannot go with direction or max_distance; give one or the other");
        TRY(field_point(to, &end));
        *ray = ray_between(ray->origin, end);
        return check_length(&to, ray->max_distance);
    }
    TRY(field_triple(direction, -DBL_MAX, DBL_MAX, ray->direction.axis));
    if (ray->direction.x == 0 && ray->direction.y == 0 && ray->direction.z == 0)
        return FIELD_FAIL(STATUS_INVALID, &direction, "is zero; give a direction of any other length");
    if (json_number_value(distance.value) > LIMIT_RAY_LENGTH)
        return check_length(&distance, json_number_value(distance.value));
    return field_number(distance, 0, LIMIT_RAY_LENGTH, &ray->max_distance);
}

Status sweep_from_json(const Field *object, Sweep *sweep)
{
    TRY(field_object(object, NAMES("min", "max", "move")));
    const Field move = required(object, "move");
    TRY(field_point(required(object, "min"), &sweep->min));
    TRY(field_point(required(object, "max"), &sweep->max));
    TRY(field_triple(move, -DBL_MAX, DBL_MAX, sweep->move.axis));
    return check_length(&move, hypot(hypot(sweep->move.x, sweep->move.y), sweep->move.z));
}

static void open_hit(Buffer *out, VoxelPos voxel, const BlockType *type, const int normal[3])
{
    out_open(out, NULL, '{');
    out_integers(out, "voxel", voxel.axis, 3);
    out_text(out, "block", type->name);
    OUT_INTEGERS(out, "normal", normal[0], normal[1], normal[2]);
}

void ray_hit_to_json(Buffer *out, const RayHit *hit, const BlockTable *blocks)
{
    if (!hit->hit) {
        out_raw(out, NULL, NULL);
        return;
    }
    open_hit(out, hit->voxel, blocks->types[hit->block], hit->normal);
    out_numbers(out, "point", hit->point.axis);
    out_number(out, "distance", hit->distance);
    out_close(out, '}');
}

void sweep_hit_to_json(Buffer *out, const SweepHit *hit, const BlockTable *blocks)
{
    if (!hit->hit) {
        out_raw(out, NULL, NULL);
        return;
    }
    open_hit(out, hit->voxel, blocks->types[hit->block], hit->normal);
    out_number(out, "fraction", hit->fraction);
    out_number(out, "distance", hit->distance);
    out_close(out, '}');
}

void surface_put_fields(Buffer *out, const ChunkSurface *surface)
{
    static const char *const states[VOXEL_STATE_COUNT] = {"empty", "surface", "interior", "boundary"};
    out_open(out, "counts", '{');
    for (int state = 0; state < VOXEL_STATE_COUNT; state++) out_integer(out, states[state], surface->counts[state]);
    out_close(out, '}');
    out_open(out, "voxels", '[');
    for (const SurfaceVoxel *voxel = surface->voxels; voxel < surface->voxels + surface->voxel_count; voxel++) {
        out_open(out, NULL, '{');
        OUT_INTEGERS(out, "pos", voxel->index >> 10, voxel->index >> 5 & 31, voxel->index & 31);
        out_integer(out, "block", voxel->block);
        out_integer(out, "faces", voxel->open_faces);
        out_text(out, "state", states[voxel->state]);
        out_close(out, '}');
    }
    out_close(out, ']');
}

static void put_grid(Buffer *out, const char *key, const Heightmap *map, bool of_heights)
{
    out_open(out, key, '[');
    for (int64_t x = 0; x < map->size_x; x++) {
        out_open(out, NULL, '[');
        for (int64_t at = x * map->size_z; at < (x + 1) * map->size_z; at++) {
            if (map->blocks[at])
                out_integer(out, NULL, of_heights ? map->heights[at] : map->blocks[at]);
            else
                out_raw(out, NULL, NULL);
        }
        out_close(out, ']');
    }
    out_close(out, ']');
}

void heightmap_put_fields(Buffer *out, const Heightmap *map)
{
    put_grid(out, "heights", map, true);
    put_grid(out, "blocks", map, false);
}

static void put_quads(Buffer *out, const char *key, const Quad *first, const Quad *end)
{
    out_open(out, key, '[');
    for (const Quad *at = first; at < end; at++) {
        const Quad quad = *at;
        out_open(out, NULL, '{');
        OUT_INTEGERS(out, "pos", quad_position(quad, 0), quad_position(quad, 1), quad_position(quad, 2));
        OUT_INTEGERS(out, "size", quad_size(quad, 0), quad_size(quad, 1), quad_size(quad, 2));
        out_text(out, "face", face_names[quad_face(quad)]);
        out_integer(out, "block", quad_block(quad));
        OUT_INTEGERS(out, "ao", quad_occlusion(quad, 0), quad_occlusion(quad, 1), quad_occlusion(quad, 2),
                     quad_occlusion(quad, 3));
        out_close(out, '}');
    }
    out_close(out, ']');
}

void mesh_put_fields(Buffer *out, const Mesh *mesh)
{
    const Quad *skirts = mesh->quads + mesh_surface_count(mesh);
    put_quads(out, "quads", mesh->quads, skirts);
    put_quads(out, "skirts", skirts, mesh->quads + mesh_quad_count(mesh));
}
