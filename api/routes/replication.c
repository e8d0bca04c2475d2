#include "api/routes/subjects.h"

#include "api/http/preconditions.h"

static Status get_replication(Request *request)
{
    TRY(grant_require_token(request->grant));
    const ClusterReport report = cluster_report(request->site->cluster);
    cluster_report_to_json(reply_json(request, 200), &report);
    return STATUS_OK;
}

static Status promote(Request *request)
{
    bool force = false;
    ClusterReport report;
    TRY(grant_require_all_worlds(request->grant, "a promotion"));
    TRY(field_object(&request->json, NAMES("force")));
    TRY(field_bool(optional(&request->json, "force"), &force));
    TRY(preconditions_check(request));
    TRY(cluster_promote(request->site->cluster, force, &report));
    cluster_report_to_json(reply_json(request, 200), &report);
    return STATUS_OK;
}

/* Followers ask for the first all the time, and must hear from a primary whose lanes are full. */
const Route replication_routes[] = {
    {"GET", "/v1/replication", SCOPE_READ, .handle_quickly = get_replication},
    {"POST", "/v1/promotion", SCOPE_ADMIN, LANE_ADMIN, promote, .body = BODY_JSON, .is_local = true},
    {0},
};
