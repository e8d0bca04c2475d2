#!/bin/sh
# Includes run one way: api -> service/world -> service/voxel, service/runtime, storage -> service/base.
# Each library is also confined to the folder whose job it does.
set -u
failed=0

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
forbid 'storage/' 'api reaches storage through service/world' api
forbid 'api/' 'nothing below api may use it' service storage
forbid 'service/world/' 'only api may use service/world' service/voxel service/runtime service/base storage
forbid 'service/voxel/' 'voxel is used from above only' service/runtime service/base storage
forbid 'service/runtime/' 'runtime is used from above only' service/voxel service/base storage
forbid 'storage/' 'storage is used from service/world only' service/voxel service/runtime service/base
forbid 'pthread\.h|threads\.h|time\.h|unistd\.h|fcntl\.h|sys/' 'service/voxel has no files, sockets, locks or clock' \
    service/voxel
forbid 'lmdb\.h' 'only storage uses LMDB' api service
forbid 'jansson\.h|microhttpd\.h|libwebsockets\.h' 'only api speaks JSON, HTTP and WebSocket' service storage
forbid 'nats/' 'only api/cluster speaks to the broker' service storage api/access api/cli api/http api/wire api/ws
exit $failed
