#include "daemon/transport/mqtt/broker.h"

#include <errno.h>
#include <mosquitto.h>
#include <unistd.h>

#include "base/number.h"
#include "config/text_file.h"
#include "daemon/access/tokens.h"
#include "daemon/transport/http/address.h"

enum { PLAIN_PORT = 1883, TLS_PORT = 8883 };

static bool is_text(const char *text)
{
    return mosquitto_validate_utf8(text, (int)strlen(text)) == MOSQ_ERR_SUCCESS;
}

static bool check_topics(const struct setup *setup, struct error *error)
{
    const char *prefix = setup->common.mqtt.prefix;
    if (!is_text(prefix) || strpbrk(prefix, "+#") != NULL || prefix[0] == '$' ||
        prefix[strlen(prefix) - 1] == '/') {
        return FAIL(error, ERROR_BAD_SETTING,
                    "mqtt.prefix must be a topic with no + or #, no $ first and no / last, not "
                    "\"%.80s\"",
                    prefix);
    }
    for (size_t i = 0; i < setup->feeds.count; i++) {
        const struct feed_config *feed = &setup->feeds.items[i];
        if (!is_text(feed->name) || !is_text(feed->topic) ||
            mosquitto_sub_topic_check(feed->topic) != MOSQ_ERR_SUCCESS) {
            return FAIL(error, ERROR_BAD_SETTING,
                        "feeds.%s.topic: \"%.80s\" is not a topic filter; + stands for a whole "
                        "level, and # for all the last ones",
                        feed->name, feed->topic);
        }
        if (strncmp(feed->topic, "$share/", strlen("$share/")) == 0) {
            return FAIL(error, ERROR_BAD_SETTING,
                        "feeds.%s.topic: a shared subscription could send a label to another "
                        "daemon than its score",
                        feed->name);
        }
    }
    return true;
}

static bool read_address(struct broker *broker, const struct config *config, struct error *error)
{
    const char *digits = NULL;
    uint64_t port = 0;
    if (!address_split(broker->address, broker->host, &digits) || broker->host[0] == '\0' ||
        (digits != NULL &&
         (!number_parse_whole(digits, &port) || port == 0 || port > UINT16_MAX))) {
        return FAIL(error, ERROR_BAD_SETTING,
                    "mqtt.broker must be like 127.0.0.1:1883, broker.example:8883 or [::1]:1883, "
                    "not \"%.80s\"",
                    broker->address);
    }
    bool has_files = broker->ca_file[0] != '\0' || broker->cert_file[0] != '\0';
    broker->uses_tls = config->mqtt.tls == TLS_AUTO
                           ? has_files || port == TLS_PORT || !address_names_loopback(broker->host)
                           : config->mqtt.tls == TLS_ON;
    broker->port = (uint16_t)(port != 0 ? port : broker->uses_tls ? TLS_PORT : PLAIN_PORT);
    return broker->uses_tls || !has_files ||
           FAIL(error, ERROR_BAD_SETTING,
                "mqtt.tls is false, so mqtt.ca_file and mqtt.cert_file would not be used");
}

static bool read_password(struct broker *broker, const char *path, struct error *error)
{
    if (broker->user[0] == '\0') {
        return FAIL(error, ERROR_BAD_SETTING, "mqtt.password_file needs mqtt.user");
    }
    char *text = read_text_file(path, error);
    if (text == NULL) {
        return FAIL_AT(error, "mqtt.password_file");
    }
    size_t length = strcspn(text, "\n");
    bool good = length > 0 && length < sizeof broker->password &&
                text[length + strspn(text + length, "\n")] == '\0';
    memcpy(broker->password, text, good ? length : 0);
    free(text);
    warn_if_others_can_read(path, "the password");
    return good || FAIL(error, ERROR_BAD_SETTING,
                        "mqtt.password_file: %s must have the password alone, on one line of at "
                        "most %zu bytes",
                        path, sizeof broker->password - 1);
}

static bool check_file(const char *key, const char *path, struct error *error)
{
    return path[0] == '\0' || access(path, R_OK) == 0 ||
           FAIL(error, ERROR_BAD_SETTING, "%s: cannot read %s: %s", key, path, strerror(errno));
}

static void copy(char *to, const char *from)
{
    memcpy(to, from, strlen(from) + 1);
}

bool broker_read(struct broker *broker, const struct setup *setup, struct error *error)
{
    const struct config *config = &setup->common;
    *broker = (struct broker){.checks_name = config->mqtt.check_name};
    if (config->mqtt.broker[0] == '\0') {
        return setup->feeds.count == 0 ||
               FAIL(error, ERROR_BAD_SETTING, "the feed %s needs mqtt.broker",
                    setup->feeds.items[0].name);
    }
    copy(broker->address, config->mqtt.broker);
    copy(broker->prefix, config->mqtt.prefix);
    copy(broker->client_id,
         config->mqtt.client_id[0] != '\0' ? config->mqtt.client_id : config->mqtt.prefix);
    copy(broker->user, config->mqtt.user);
    copy(broker->ca_file, config->mqtt.ca_file);
    copy(broker->cert_file, config->mqtt.cert_file);
    copy(broker->key_file, config->mqtt.key_file);
    if ((broker->cert_file[0] == '\0') != (broker->key_file[0] == '\0')) {
        return FAIL(error, ERROR_BAD_SETTING,
                    "mqtt.cert_file and mqtt.key_file must be set together");
    }
    return check_topics(setup, error) &&
           ((is_text(broker->client_id) && is_text(broker->user)) ||
            FAIL(error, ERROR_BAD_SETTING,
                 "mqtt.client_id and mqtt.user must be UTF-8, with no control characters")) &&
           read_address(broker, config, error) &&
           check_file("mqtt.ca_file", broker->ca_file, error) &&
           check_file("mqtt.cert_file", broker->cert_file, error) &&
           check_file("mqtt.key_file", broker->key_file, error) &&
           (config->mqtt.password_file[0] == '\0' ||
            read_password(broker, config->mqtt.password_file, error));
}
