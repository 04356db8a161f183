#include "daemon/fleet/settings.h"

#include <errno.h>
#include <unistd.h>

#include "base/number.h"
#include "config/text_file.h"
#include "daemon/access/tokens.h"
#include "daemon/transport/http/address.h"
#include "learner/publish/fields.h"

enum { USUAL_REPLICAS = 3 };

bool fleet_is_name(const char *name)
{
    size_t length =
        strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");
    return length > 0 && length <= MOST_NAME_BYTES && name[length] == '\0';
}

/* Adds HOST:PORT to `addresses`, and sets `wants_tls` if this server calls for it. */
static bool read_server(const char *url, field_list *addresses, bool *wants_tls,
                        struct error *error)
{
    if (strchr(url, '@') != NULL) {
        return FAIL(
            error, ERROR_BAD_SETTING,
            "fleet.servers must have no credentials; use fleet.user and fleet.password_file");
    }
    bool says_tls = strncmp(url, "tls://", strlen("tls://")) == 0;
    bool has_scheme = says_tls || strncmp(url, "nats://", strlen("nats://")) == 0;
    const char *address = has_scheme ? strstr(url, "//") + 2 : url;
    char host[HOST_BYTES];
    const char *digits = NULL;
    uint64_t port = 0;
    if (strpbrk(address, "/ ") != NULL || !address_split(address, host, &digits) ||
        host[0] == '\0' ||
        (digits != NULL &&
         (!number_parse_whole(digits, &port) || port == 0 || port > UINT16_MAX))) {
        return FAIL(error, ERROR_BAD_SETTING,
                    "fleet.servers must be like nats://10.0.0.1:4222 or tls://nats.example:4222, "
                    "not \"%.80s\"",
                    url);
    }
    *wants_tls = *wants_tls || says_tls || !address_names_loopback(host);
    VEC_PUSH(addresses, mem_text(address));
    return true;
}

static bool read_servers(const struct fleet_config *config, field_list *addresses, bool *uses_tls,
                         struct error *error)
{
    bool has_files = config->ca_file[0] != '\0' || config->cert_file[0] != '\0';
    bool wants_tls = has_files;
    char url[CONFIG_TEXT_BYTES];
    for (const char *list = config->servers; config_list_next(&list, url);) {
        if (!read_server(url, addresses, &wants_tls, error)) {
            return false;
        }
    }
    *uses_tls = config->tls == TLS_AUTO ? wants_tls : config->tls == TLS_ON;
    return (addresses->count > 0 ||
            FAIL(error, ERROR_BAD_SETTING, "fleet.role needs fleet.servers")) &&
           (*uses_tls || !(has_files || strstr(config->servers, "tls://") != NULL) ||
            FAIL(error, ERROR_BAD_SETTING,
                 "fleet.tls is false, so tls://, fleet.ca_file and fleet.cert_file would not be "
                 "used"));
}

/* The caller frees it. */
static char *read_password(const char *path, struct error *error)
{
    char *text = read_text_file(path, error);
    if (text == NULL) {
        error_locate(error, "fleet.password_file");
        return NULL;
    }
    size_t length = strcspn(text, "\n");
    if (length == 0 || text[length + strspn(text + length, "\n")] != '\0') {
        error_set(error, ERROR_BAD_SETTING,
                  "fleet.password_file: %s must have the password alone, on one line", path);
        free(text);
        return NULL;
    }
    text[length] = '\0';
    return text;
}

static bool check_file(const char *key, const char *path, struct error *error)
{
    return path[0] == '\0' || access(path, R_OK) == 0 ||
           FAIL(error, ERROR_BAD_SETTING, "%s: cannot read %s: %s", key, path, strerror(errno));
}

static bool check_credentials(const struct fleet_config *config, struct error *error)
{
    if ((config->cert_file[0] == '\0') != (config->key_file[0] == '\0')) {
        return FAIL(error, ERROR_BAD_SETTING,
                    "fleet.cert_file and fleet.key_file must be set together");
    }
    if ((config->user[0] == '\0') != (config->password_file[0] == '\0')) {
        return FAIL(error, ERROR_BAD_SETTING,
                    "fleet.user and fleet.password_file must be set together");
    }
    if (config->user[0] != '\0') {
        char *password = read_password(config->password_file, error);
        if (password == NULL) {
            return false;
        }
        /* libnats puts both into JSON as they are. */
        bool is_plain =
            strpbrk(password, "\"\\\t\r") == NULL && strpbrk(config->user, "\"\\\t\r\n") == NULL;
        free(password);
        if (!is_plain) {
            return FAIL(error, ERROR_BAD_SETTING,
                        "fleet.user and its password may have no quotes, backslashes or tabs");
        }
        warn_if_others_can_read(config->password_file, "the password");
    }
    return check_file("fleet.credentials_file", config->credentials_file, error) &&
           check_file("fleet.ca_file", config->ca_file, error) &&
           check_file("fleet.cert_file", config->cert_file, error) &&
           check_file("fleet.key_file", config->key_file, error);
}

static bool check_name(const char *key, const char *name, struct error *error)
{
    return fleet_is_name(name) || FAIL(error, ERROR_BAD_SETTING,
                                       "%s must be 1 to %d letters, digits, - and _, not \"%.80s\"",
                                       key, MOST_NAME_BYTES, name);
}

bool fleet_check_settings(const struct fleet_config *config, struct error *error)
{
    if (config->role == FLEET_NONE) {
        return config->servers[0] == '\0' ||
               FAIL(error, ERROR_BAD_SETTING,
                    "fleet.servers needs fleet.role, which is gate or hub");
    }
    field_list addresses = {0};
    bool good = read_servers(config, &addresses, &(bool){false}, error) &&
                ((config->role == FLEET_HUB && config->name[0] == '\0') ||
                 check_name("fleet.name", config->name, error)) &&
                check_name("fleet.prefix", config->prefix, error) &&
                check_credentials(config, error);
    fields_free(&addresses);
    return good;
}

int fleet_replicas(const struct fleet_config *config)
{
    int servers = 0;
    char url[CONFIG_TEXT_BYTES];
    for (const char *list = config->servers;
         servers < USUAL_REPLICAS && config_list_next(&list, url);) {
        servers++;
    }
    return config->replicas > 0 ? (int)config->replicas : servers;
}

static bool is_set(natsStatus status, const char *key, struct error *error)
{
    return status == NATS_OK ||
           FAIL(error, ERROR_BAD_SETTING, "%s cannot be used: %s", key, natsStatus_GetText(status));
}

static bool set_tls(const struct fleet_config *config, natsOptions *options, struct error *error)
{
    return is_set(natsOptions_SetSecure(options, true), "fleet.tls", error) &&
           (config->ca_file[0] == '\0' ||
            is_set(natsOptions_LoadCATrustedCertificates(options, config->ca_file), "fleet.ca_file",
                   error)) &&
           (config->cert_file[0] == '\0' ||
            is_set(natsOptions_LoadCertificatesChain(options, config->cert_file, config->key_file),
                   "fleet.cert_file", error));
}

bool fleet_set_options(const struct fleet_config *config, natsOptions *options, struct error *error)
{
    field_list addresses = {0};
    bool uses_tls = false;
    char *password = NULL;
    bool good =
        read_servers(config, &addresses, &uses_tls, error) &&
        is_set(
            natsOptions_SetServers(options, (const char **)addresses.items, (int)addresses.count),
            "fleet.servers", error) &&
        (!uses_tls || set_tls(config, options, error)) &&
        (config->user[0] == '\0' ||
         ((password = read_password(config->password_file, error)) != NULL &&
          is_set(natsOptions_SetUserInfo(options, config->user, password), "fleet.user", error))) &&
        (config->credentials_file[0] == '\0' ||
         is_set(natsOptions_SetUserCredentialsFromFiles(options, config->credentials_file, NULL),
                "fleet.credentials_file", error));
    free(password);
    fields_free(&addresses);
    return good;
}
