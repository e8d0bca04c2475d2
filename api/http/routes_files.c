#include "api/http/routes.h"

const Route file_routes[] = {
    {0},
};
