/* table.h: every route. A test compares them with openapi.yaml. Threads: any. */
#pragma once

#include "api/http/request.h"

RouteTable route_table(void);
