/* save_import.h: `voxeld import` of a Minecraft save. See docs/minecraft.md. Threads: the main one. */
#pragma once

#include "api/command/remote.h"

Status save_import(Remote *remote, const Arguments *arguments);
