/* target.h: builds the path and query of a request from a command's flags. Threads: any. */
#pragma once

#include "api/command/command.h"
#include "service/base/bytes.h"

#define TARGET(literal) ((Bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* Appends one segment of a path, escaped, with its slash. */
void target_add_segment(Buffer *target, const char *text);
/* Appends "/v1/worlds/{--world}/{leaf}". */
void target_add_world(Buffer *target, const Arguments *arguments, const char *leaf);
/* Nothing if `value` is NULL. */
void target_add_parameter(Buffer *target, const char *name, const char *value);
/* Each named parameter whose flag is set: dry_run from --dry-run. The daemon checks their values. */
void target_add_flags(Buffer *target, const Arguments *arguments, const char *const *names);
/* A flag that is required and holds a position: at from "--at". */
Status target_add_voxel(Buffer *target, const Arguments *arguments, const char *name);
