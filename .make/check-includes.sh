#!/bin/sh
# Includes run one way between folders, never in a circle between modules, and each library stays where its job is.
set -u
failed=0
MODULES_MAX=21

# The floors, from the bottom up. A folder includes only itself and those before it.
FLOORS='service/base storage service/runtime
service/voxel/grid service/voxel/rows service/voxel/blocks service/voxel/textures
service/voxel/terrain service/voxel/terrain/frozen_v1/noise service/voxel/terrain/frozen_v1 service/voxel/generator
service/voxel/mesh service/voxel/light service/voxel/codec service/voxel/edit service/voxel/coarse service/voxel/query
service/voxel/picture
service/voxel/formats/common service/voxel/formats/vox service/voxel/formats/minecraft service/voxel/formats/npy
service/voxel/formats/schematics service/voxel/formats/gltf service/voxel/formats/pack service/voxel/formats/anvil
service/voxel/formats service/voxel/families
service/values service/database service/generated service/state service/read service/write service/manage
service/copies service
api/wire api/remote api/access api/presence api/cluster api/ws api/http api/routes api/command api/saves api/cli'

# A module is the files that share a name. Each line is a module and one that it includes, or the module twice.
edges=$(find api service storage -name '*.[ch]' -exec awk '
    function module(path) { sub(/(\.kernel)?\.[ch]$/, "", path); return path }
    FNR == 1 { print module(FILENAME), module(FILENAME) }
    /^#[ \t]*include[ \t]*"/ { split($0, quoted, "\""); print module(FILENAME), module(quoted[2]) }' {} + | sort -u)

echo "$edges" | tsort > /dev/null || failed=1
echo "$edges" | FLOORS=$FLOORS awk -v most=$MODULES_MAX '
    function folder(path) { sub(/\/[^\/]*$/, "", path); return path }
    function complain(words) { print words > "/dev/stderr"; failed = 1 }
    BEGIN { for (i = split(ENVIRON["FLOORS"], names); i > 0; i--) floor[names[i]] = i }
    $1 == $2 && !(folder($1) in floor) { complain($1 ": its folder is not among the floors in check-includes.sh") }
    $1 == $2 && ++modules[folder($1)] == most + 1 { complain(folder($1) " has over " most " modules; split it") }
    folder($2) in floor && folder($1) in floor && floor[folder($2)] > floor[folder($1)] {
        complain($1 " includes " $2 ", which stands on a higher floor")
    }
    END { exit failed }' || failed=1

# forbid PATTERN REASON FOLDER...
forbid() {
    pattern=$1 reason=$2
    shift 2
    if grep -rnE --include='*.[ch]' "^#[[:space:]]*include[[:space:]]*[\"<]($pattern)" "$@"; then
        echo "  $reason" >&2
        failed=1
    fi
}

forbid '\.\.' 'includes start at the top of the project' api service storage
forbid 'tests/' 'the product does not use its tests' api service storage
forbid 'storage/' 'api reaches storage through the service' api
forbid 'storage/' 'values and the runtime store nothing' service/voxel service/values service/runtime
forbid 'service/runtime/' 'service/voxel has no threads, caches or log' service/voxel
forbid 'pthread\.h|threads\.h|time\.h|unistd\.h|fcntl\.h|sys/' 'service/voxel has no files, sockets, locks or clock' \
    service/voxel
forbid 'lmdb\.h' 'only storage uses LMDB' api service
forbid 'jansson\.h|microhttpd\.h|libwebsockets\.h' 'only api speaks JSON, HTTP and WebSocket' service storage
forbid 'nats/' 'only api/cluster speaks to the broker' service storage \
    api/access api/cli api/command api/http api/presence api/remote api/routes api/saves api/wire api/ws
exit $failed
