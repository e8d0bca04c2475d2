/* prometheus.h: the daemon's figures in Prometheus's text format. No label holds users' text. Threads: any. */
#pragma once

#include "api/http/server.h"
#include "service/base/bytes.h"

void prometheus_write(Server *server, Buffer *out);
