/* prometheus.h: the daemon's figures in Prometheus's text format. No label holds users' text. Threads: any. */
#pragma once

#include "api/http/request.h"
#include "service/base/bytes.h"

void prometheus_write(const Site *site, Buffer *out);
