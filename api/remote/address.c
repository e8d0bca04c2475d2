#include "api/remote/address.h"

#include "service/base/text.h"

#include <stdio.h>

Status address_parse(const char *flag, const char *text, const char *ca_path, Address *address)
{
    *address = (Address){.ca_path = ca_path};
    char *url = address->url;
    /* As in --listen. libcurl would take a bare number for an IPv4 address. */
    const bool is_port = *text && !text[strspn(text, "0123456789")];
    size_t length = (size_t)snprintf(url, ADDRESS_BYTES, "%s%s",
                                     is_port               ? "http://127.0.0.1:"
                                     : strstr(text, "://") ? ""
                                                           : "http://",
                                     text);
    while (length > 0 && length < ADDRESS_BYTES && url[length - 1] == '/') url[--length] = '\0';

    char *scheme = NULL, *host = NULL;
    CURLU *parts = curl_url();
    const bool valid = length < ADDRESS_BYTES && !strpbrk(url, "?#@") && !curl_url_set(parts, CURLUPART_URL, url, 0) &&
                       !curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0) &&
                       !curl_url_get(parts, CURLUPART_HOST, &host, 0) &&
                       (strcmp(scheme, "http") == 0 || strcmp(scheme, "https") == 0);
    address->is_local = valid && (strncmp(host, "127.", 4) == 0 || strncmp(host, "[::", 3) == 0 ||
                                  text_equal_caseless(host, "localhost"));
    curl_free(scheme);
    curl_free(host);
    curl_url_cleanup(parts);
    if (valid) return STATUS_OK;
    if (strchr(text, '@')) return FAIL(STATUS_INVALID, "%s takes no user name or password in its URL", flag);
    return FAIL(STATUS_INVALID, "%s must be like http://host:8080 or https://host/prefix, not \"%s\"", flag, text);
}

void address_aim(const Address *address, CURL *curl, const char *method, Bytes target)
{
    Buffer url = {0};
    buffer_printf(&url, "%s%.*s%c", address->url, (int)target.size, (const char *)target.data, 0);
    curl_easy_setopt(curl, CURLOPT_URL, url.data);
    buffer_free(&url);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "voxeld");
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    if (address->is_local) curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    if (!address->ca_path) return;
    curl_easy_setopt(curl, CURLOPT_CAINFO, address->ca_path);
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
}

void address_set_body(CURL *curl, Bytes body)
{
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.size ? (const char *)body.data : "");
}

void address_add_header(struct curl_slist **headers, const char *start, const char *value)
{
    if (!value) return;
    Buffer line = {0};
    buffer_printf(&line, "%s%s%c", start, value, 0);
    *headers = curl_slist_append(*headers, (const char *)line.data);
    buffer_free(&line);
}

const char *address_reply_header(CURL *curl, const char *name)
{
    struct curl_header *header;
    return curl_easy_header(curl, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK ? header->value : NULL;
}
