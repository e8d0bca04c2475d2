/* files.h: the export that the route of meshes hands on. Threads: the request's. */
#pragma once

#include "api/http/request.h"

/* The request's view is open. */
Status reply_mesh_file(Request *request, NodePos node, const Mesh *mesh);
