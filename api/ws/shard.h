/* shard.h: a share of the WebSockets, on one thread with a libwebsockets context of its own.
 * Private to this folder. Threads: any. */
#pragma once

#include "api/ws/arrival.h"
#include "api/ws/peer.h"

typedef struct Shard Shard;

/* `home` is borrowed. There are to be `count` shards in all. */
Status shard_start(PeerHome *home, int count, Shard **started);
/* Ten times a second. With `closes`, it begins to close every socket. */
void shard_tick(Shard *shard, bool closes);
/* Waits until the ticks have closed every socket. */
void shard_stop(Shard *shard);
/* Once it has stopped, and so have the ticks. */
void shard_destroy(Shard *shard);

/* Takes over `socket`, in place of the arrival's own. It counts it out of `home->sockets` when it is done with it. */
void shard_adopt(Shard *shard, const Arrival *arrival, int socket);
int shard_sockets(const Shard *shard);
SocketStats shard_stats(Shard *shard);
