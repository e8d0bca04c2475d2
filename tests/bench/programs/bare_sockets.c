/* bare_sockets FILE: the least that libwebsockets needs to fan messages out. It prints its port on loopback. Each edit
 * that it hears of, it answers by sending the next line of FILE to every subscriber. */
#include "service/base/bytes.h"
#include "service/base/memory.h"

#include <libwebsockets.h>
#include <stdio.h>

enum { PACKET_BYTES = 128 << 10 /* as in api/ws/shard.c */ };

typedef struct {
    bool subscribed;
    size_t sent;
} Session;

/* Each has LWS_PRE bytes of room in front. The first is the answer to `subscribe`. */
static Buffer *messages;
static size_t message_count, published = 1;

static void add_message(const char *text, size_t size)
{
    Buffer message = {0};
    buffer_reserve(&message, LWS_PRE);
    message.size = LWS_PRE;
    buffer_put(&message, text, size);
    *ARRAY_PUSH(messages, message_count) = message;
}

static bool load_messages(const char *path)
{
    static const char subscribed[] = "{\"type\":\"subscribed\"}";
    add_message(subscribed, strlen(subscribed));
    FILE *file = fopen(path, "r");
    if (!file) return false;
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t size; (size = getline(&line, &capacity, file)) > 0;) add_message(line, (size_t)size - 1);
    free(line);
    fclose(file);
    return true;
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data, size_t size)
{
    Session *session = user;
    if (reason == LWS_CALLBACK_RECEIVE && memmem(data, size, "subscribe", strlen("subscribe"))) {
        session->subscribed = true;
        lws_callback_on_writable(socket);
    } else if (reason == LWS_CALLBACK_RECEIVE && published < message_count) {
        published++;
        lws_callback_on_writable_all_protocol(lws_get_context(socket), lws_get_protocol(socket));
    } else if (reason == LWS_CALLBACK_SERVER_WRITEABLE && session->subscribed && session->sent < published) {
        const Buffer *message = &messages[session->sent++];
        if (lws_write(socket, message->data + LWS_PRE, message->size - LWS_PRE, LWS_WRITE_TEXT) < 0) return -1;
        if (session->sent < published) lws_callback_on_writable(socket);
    }
    return 0;
}

int main(int count, char **words)
{
    if (count != 2 || !load_messages(words[1])) {
        fprintf(stderr, "usage: bare_sockets FILE\n");
        return 2;
    }
    static const struct lws_protocols protocols[] = {{.name = "bare",
                                                      .callback = on_event,
                                                      .per_session_data_size = sizeof(Session),
                                                      .tx_packet_size = PACKET_BYTES},
                                                     {0}};
    const struct lws_context_creation_info info = {.iface = "127.0.0.1",
                                                   .protocols = protocols,
                                                   .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                                                              LWS_SERVER_OPTION_DISABLE_IPV6,
                                                   .gid = -1,
                                                   .uid = -1};
    lws_set_log_level(LLL_ERR, NULL);
    struct lws_context *context = lws_create_context(&info);
    struct lws_vhost *vhost = context ? lws_create_vhost(context, &info) : NULL;
    if (!vhost) return 1;
    printf("%d\n", lws_get_vhost_listen_port(vhost));
    fflush(stdout);
    while (lws_service(context, 0) >= 0) continue;
    return 1;
}
