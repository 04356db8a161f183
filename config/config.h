/* Settings. One table in config/keys.c gives every key its type, range, default and help. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"

enum { CONFIG_TEXT_BYTES = 1024, DETECTOR_NAME_BYTES = 64 };

enum tls_choice { TLS_AUTO, TLS_ON, TLS_OFF };
enum fleet_role { FLEET_NONE, FLEET_GATE, FLEET_HUB };

/* A plain value. A choice is its position among the key's words. */
struct config {
    char name[DETECTOR_NAME_BYTES]; /* of the detector that these are for, or "" */
    char detectors[CONFIG_TEXT_BYTES];
    char socket[CONFIG_TEXT_BYTES];
    char database[CONFIG_TEXT_BYTES];
    int log_level;
    int serve_latest;
    struct {
        int admission, cpt, penalty;
        char start[CONFIG_TEXT_BYTES], modes[CONFIG_TEXT_BYTES];
        double alpha, min_gain, temperature, miss_cost;
        uint64_t max_links, max_body, max_clauses, max_fields, seed;
    } learner;
    struct {
        char facts[CONFIG_TEXT_BYTES];
        char forbidden[CONFIG_TEXT_BYTES], required[CONFIG_TEXT_BYTES];
        char raises[CONFIG_TEXT_BYTES], lowers[CONFIG_TEXT_BYTES];
    } knowledge;
    struct {
        char zone[CONFIG_TEXT_BYTES];
        uint64_t megabytes, candidates;
    } time;
    struct {
        double max_false_rate, max_missed_rate, budget, audit_share;
        uint64_t audit_seed;
    } alarms;
    struct {
        double share;
    } novelty;
    struct {
        uint64_t examples;
        double factor, period_hours, examples_per_hour;
    } maintenance;
    struct {
        uint64_t checkpoint_every, keep_entries, keep_decisions, keep_history, keep_megabytes;
        double keep_days;
        char backup_folder[CONFIG_TEXT_BYTES];
    } storage;
    struct {
        char score[CONFIG_TEXT_BYTES], label[CONFIG_TEXT_BYTES], read[CONFIG_TEXT_BYTES],
            admin[CONFIG_TEXT_BYTES];
    } roles;
    struct {
        char listen[CONFIG_TEXT_BYTES], tokens[CONFIG_TEXT_BYTES], hosts[CONFIG_TEXT_BYTES];
    } http;
    struct {
        char broker[CONFIG_TEXT_BYTES], prefix[CONFIG_TEXT_BYTES], client_id[CONFIG_TEXT_BYTES];
        char user[CONFIG_TEXT_BYTES], password_file[CONFIG_TEXT_BYTES];
        int tls, check_name;
        char ca_file[CONFIG_TEXT_BYTES], cert_file[CONFIG_TEXT_BYTES], key_file[CONFIG_TEXT_BYTES];
    } mqtt;
    struct fleet_config {
        int role;
        char name[CONFIG_TEXT_BYTES], servers[CONFIG_TEXT_BYTES], prefix[CONFIG_TEXT_BYTES];
        uint64_t replicas;
        char user[CONFIG_TEXT_BYTES], password_file[CONFIG_TEXT_BYTES],
            credentials_file[CONFIG_TEXT_BYTES];
        int tls;
        char ca_file[CONFIG_TEXT_BYTES], cert_file[CONFIG_TEXT_BYTES], key_file[CONFIG_TEXT_BYTES];
        char retired[CONFIG_TEXT_BYTES];
        int take_over;
    } fleet;
    struct {
        uint64_t line_bytes, connections, facts, grounding_steps, inference_cells;
    } limits;
};

struct config config_defaults(void);
/* Leaves `config` unchanged on failure. */
bool config_set(struct config *config, const char *key, const char *value, struct error *error);

/* Gives back their running values to keys that only a restart can change, and lists the ones that
 * differed. */
void config_keep_fixed(struct config *config, const struct config *running, struct buffer *names);

/* A list is names between commas, quoted where need be as in CSV. This copies the next, without the
 * spaces around it, and moves past it. `name` has room for the list. False at the end. */
bool config_list_next(const char **list, char *name);
void config_list_append(struct buffer *list, const char *name);

/* The caller frees it. */
char *config_backup_folder(const struct config *config);

#endif
