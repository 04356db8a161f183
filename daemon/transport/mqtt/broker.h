/* How to reach the broker, from the settings and the files that they name. */
#ifndef DAEMON_TRANSPORT_MQTT_BROKER_H
#define DAEMON_TRANSPORT_MQTT_BROKER_H

#include "config/setup.h"

/* A plain value, zeroed behind its texts, so that memcmp tells a change. */
struct broker {
    char host[CONFIG_TEXT_BYTES]; /* "" if there is none */
    char address[CONFIG_TEXT_BYTES], prefix[CONFIG_TEXT_BYTES], client_id[CONFIG_TEXT_BYTES];
    char user[CONFIG_TEXT_BYTES], password[CONFIG_TEXT_BYTES];
    char ca_file[CONFIG_TEXT_BYTES], cert_file[CONFIG_TEXT_BYTES], key_file[CONFIG_TEXT_BYTES];
    uint16_t port;
    bool uses_tls, checks_name;
};

/* Also checks the feeds' topics. */
bool broker_read(struct broker *broker, const struct setup *setup, struct error *error);

#endif
