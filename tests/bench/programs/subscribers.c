/* subscribers PORT SUBSCRIBERS WAVES EDITS FILE: opens that many subscriptions on loopback and one socket for edits.
 * Each wave sends EDITS edits at once, and ends when every subscriber has them all. Prints the median wave's time, and
 * writes the diffs that the first subscriber got to FILE, one a line. Parses no JSON, so as not to hide the server. */
#include "service/base/bytes.h"
#include "service/base/memory.h"
#include "tests/bench/bench.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { READ_BYTES = 4096, EVENTS_MAX = 1024, SILENCE_MS = 30000 };
/* RFC 6455, section 5.2. */
enum { FINAL_TEXT = 0x81, MASKED = 0x80, LENGTH_IN_2_BYTES = 126, LENGTH_IN_8_BYTES = 127 };

typedef struct {
    int socket;
    Buffer unread;
    FILE *record;
} Client;

typedef struct {
    int poller;
    size_t subscribed, diffs, commits; /* heard by all clients together */
} Crowd;

static void must(bool holds, const char *what)
{
    if (holds) return;
    fprintf(stderr, "subscribers: could not %s\n", what);
    exit(1);
}

static size_t occurrences(Bytes bytes, const char *text)
{
    size_t count = 0;
    const uint8_t *end = bytes.data + bytes.size;
    for (const uint8_t *at = bytes.data; (at = memmem(at, (size_t)(end - at), text, strlen(text))); at++) count++;
    return count;
}

static void send_and_empty(const Client *client, Buffer *bytes)
{
    must(write(client->socket, bytes->data, bytes->size) == (ssize_t)bytes->size, "send");
    buffer_free(bytes);
}

/* For short texts. A mask of zeros leaves them as they are. */
static void put_frame(Buffer *out, const char *text)
{
    buffer_put_u8(out, FINAL_TEXT);
    buffer_put_u8(out, (uint8_t)(MASKED | strlen(text)));
    buffer_put_u32(out, 0);
    buffer_put_text(out, text);
}

static void receive(Client *client)
{
    uint8_t *room = buffer_reserve(&client->unread, READ_BYTES);
    const ssize_t size = read(client->socket, room, client->unread.capacity - client->unread.size);
    must(size > 0, "read");
    client->unread.size += (size_t)size;
}

static void open_client(const Crowd *crowd, Client *client, uint16_t port)
{
    const struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    client->socket = socket(AF_INET, SOCK_STREAM, 0);
    must(connect(client->socket, (const struct sockaddr *)&address, sizeof address) == 0, "connect");
    setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));

    Buffer request = {0};
    buffer_printf(&request,
                  "GET /v1/worlds/main/live HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nConnection: Upgrade\r\n"
                  "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                  "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
                  port);
    send_and_empty(client, &request);
    do receive(client);
    while (!occurrences(buffer_bytes(&client->unread), "\r\n\r\n"));
    must(occurrences(buffer_bytes(&client->unread), "HTTP/1.1 101"), "open a WebSocket");
    client->unread.size = 0;

    struct epoll_event event = {EPOLLIN, {.ptr = client}};
    must(epoll_ctl(crowd->poller, EPOLL_CTL_ADD, client->socket, &event) == 0, "watch a socket");
}

static void take_message(Crowd *crowd, const Client *client, Bytes message)
{
    const size_t commits = occurrences(message, "\"previous\":");
    crowd->commits += commits;
    crowd->diffs += commits > 0;
    if (commits > 0 && client->record) fprintf(client->record, "%.*s\n", (int)message.size, message.data);
    if (commits > 0) return;
    crowd->subscribed += occurrences(message, "\"subscribed\"");
    must(!occurrences(message, "\"error\"") && !occurrences(message, "\"resync\""), "go on after an error or resync");
}

static void take_frames(Crowd *crowd, Client *client)
{
    Bytes rest = buffer_bytes(&client->unread);
    for (Reader reader = reader_over(rest);; rest = reader_rest(&reader)) {
        const uint8_t kind = reader_u8(&reader);
        size_t size = reader_u8(&reader);
        if (size == LENGTH_IN_8_BYTES)
            size = be64toh(reader_u64(&reader));
        else if (size == LENGTH_IN_2_BYTES)
            size = be16toh(reader_u16(&reader));
        const uint8_t *payload = reader_take(&reader, size);
        if (!payload) break;
        must(kind == FINAL_TEXT, "read a frame that is not a whole text");
        take_message(crowd, client, (Bytes){payload, size});
    }
    memmove(client->unread.data, rest.data, rest.size);
    client->unread.size = rest.size;
}

static void listen_once(Crowd *crowd)
{
    struct epoll_event events[EVENTS_MAX];
    const int count = epoll_wait(crowd->poller, events, EVENTS_MAX, SILENCE_MS);
    must(count > 0, "hear from the server");
    for (int i = 0; i < count; i++) {
        receive(events[i].data.ptr);
        take_frames(crowd, events[i].data.ptr);
    }
}

static void send_edits(const Client *editor, size_t first, size_t count)
{
    Buffer frames = {0};
    for (size_t number = first; number < first + count; number++) {
        char text[LENGTH_IN_2_BYTES];
        snprintf(text, sizeof text,
                 "{\"type\":\"edit\",\"id\":%d,\"ops\":[{\"op\":\"set\",\"pos\":[%d,8,%d],\"block\":\"planks\"}]}",
                 (int)number, (int)(number % 64), (int)(number / 64));
        put_frame(&frames, text);
    }
    send_and_empty(editor, &frames);
}

int main(int count, char **words)
{
    must(count == 6, "start without PORT SUBSCRIBERS WAVES EDITS FILE");
    const uint16_t port = (uint16_t)strtoul(words[1], NULL, 10);
    const size_t subscribers = strtoul(words[2], NULL, 10), waves = strtoul(words[3], NULL, 10),
                 edits = strtoul(words[4], NULL, 10);
    Crowd crowd = {.poller = epoll_create1(0)};
    Client editor = {0}, *clients = memory_zeroed(subscribers, sizeof *clients);
    clients[0].record = fopen(words[5], "w");
    must(clients[0].record, "create the file");

    open_client(&crowd, &editor, port);
    for (size_t i = 0; i < subscribers; i++) {
        open_client(&crowd, &clients[i], port);
        Buffer frame = {0};
        put_frame(&frame, "{\"type\":\"subscribe\"}");
        send_and_empty(&clients[i], &frame);
    }
    while (crowd.subscribed < subscribers) listen_once(&crowd);

    double *seconds = memory_zeroed(waves, sizeof *seconds);
    for (size_t wave = 0; wave < waves; wave++) {
        const size_t expected = (wave + 1) * edits * subscribers;
        const double start = bench_now_seconds();
        send_edits(&editor, wave * edits, edits);
        while (crowd.commits < expected) listen_once(&crowd);
        seconds[wave] = bench_now_seconds() - start;
        must(crowd.commits == expected, "account for extra commits");
    }
    printf("result {\"seconds\":%f,\"messages\":%zu}\n", bench_median(seconds, (int)waves), crowd.diffs);
    return fclose(clients[0].record) != 0;
}
