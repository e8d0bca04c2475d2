/* Our checks of UTF-8 against jansson's. */
#include "service/base/text.h"
#include "tests/fuzz/target.h"

#include <jansson.h>

static bool is_utf8(const char *text)
{
    json_t *string = json_string(text);
    const bool valid = string != NULL;
    json_decref(string);
    return valid;
}

static void try_input(Bytes input)
{
    char *text = text_of(input), *repaired = text_of(input);
    text_repair_utf8(repaired);
    assert(is_utf8(repaired) && is_utf8(text) == (strcmp(text, repaired) == 0));
    assert(!text_is_printable(text) || (is_utf8(text) && !strpbrk(text, "\n\r\033\177")));
    free(text);
    free(repaired);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    buffer_put_text(sample, choice % 2 ? "Zoë, 石, 😀" : "\xed\x9f\xbf\xf4\x8f\xbf\xbf");
}
