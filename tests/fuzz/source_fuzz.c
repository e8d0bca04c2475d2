/* The Host and Origin headers: an open daemon takes only those that begin with one of its own names. */
#include "api/access/gate.h"
#include "tests/fuzz/target.h"

#include <strings.h>

static bool looks_local(const char *host)
{
    return strncasecmp(host, "localhost", 9) == 0 || strncasecmp(host, "dev.example", 11) == 0 ||
           strncmp(host, "127.", 4) == 0 || strncmp(host, "[::1]", 5) == 0;
}

static void try_input(Bytes input)
{
    static Gate *gate;
    if (!gate)
        gate = gate_create(&(GateOptions){.allowed_origins = "https://a.example/, ", .allowed_hosts = "dev.example"});
    char *text = text_of(input);
    const bool is_listed = strcasecmp(text, "https://a.example") == 0;
    assert(gate_shares_with(gate, text) == is_listed);
    if (ACCEPTED(gate_check_source(gate, text, NULL))) assert(looks_local(text));
    if (ACCEPTED(gate_check_source(gate, NULL, text))) assert(is_listed || looks_local(strstr(text, "://") + 3));
    free(text);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    static const char *const samples[] = {"localhost:80", "http://127.0.0.1", "[::1]:8080", "https://a.example"};
    buffer_put_text(sample, samples[choice % COUNT_OF(samples)]);
}
