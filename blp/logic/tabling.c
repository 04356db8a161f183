#include "blp/logic/tabling.h"

struct blp_call {
    const struct blp_predicate *predicate;
    struct blp_atom goal;
    struct blp_atoms answers;
    VEC(struct blp_call *) readers; /* calls that have read it since it last grew */
    size_t announced;               /* answers that its readers have been told of */
    bool queued;
    bool complete;
};

/* The calls of one component that are being brought to their fixed point together. */
struct blp_agenda {
    size_t component;
    struct blp_call *running;
    VEC(struct blp_call *) queue;
    VEC(struct blp_call *) members;
};

static void enqueue(struct blp_agenda *agenda, struct blp_call *call)
{
    if (!call->queued) {
        call->queued = true;
        VEC_PUSH(&agenda->queue, call);
    }
}

struct deriving {
    struct blp_prover *prover;
    struct blp_call *call;
    const struct blp_clause *clause;
};

static bool add_answer(void *context, struct blp_term *bindings)
{
    struct deriving *deriving = context;
    struct blp_term args[BLP_MAX_ARITY];
    struct blp_atom answer = blp_atom_resolve(&deriving->clause->head, bindings, args);
    blp_atoms_add(&deriving->call->answers, &answer, &deriving->prover->arena);
    return blp_prover_spend(deriving->prover, 1);
}

static void run(struct blp_prover *prover, struct blp_agenda *agenda, struct blp_call *call)
{
    size_t known = agenda->members.count;
    agenda->running = call;
    call->queued = false;
    for (size_t i = 0; i < call->predicate->clauses.count; i++) {
        struct deriving deriving = {prover, call, call->predicate->clauses.items[i]};
        blp_prove_clause(prover, deriving.clause, &call->goal, add_answer, &deriving);
    }
    /* A call that has made new ones runs again after them, and only then tells its readers. */
    if (agenda->members.count > known) {
        enqueue(agenda, call);
        return;
    }
    while (call->answers.list.count > call->announced && call->readers.count > 0) {
        enqueue(agenda, call->readers.items[--call->readers.count]);
    }
    call->announced = call->answers.list.count;
}

/* Latest first, so that a chain of calls is answered from its far end, each link once. */
static void complete(struct blp_prover *prover, struct blp_call *call)
{
    struct blp_agenda *outer = prover->agenda;
    struct blp_agenda agenda = {.component = call->predicate->component};
    prover->agenda = &agenda;
    enqueue(&agenda, call);
    VEC_PUSH(&agenda.members, call);
    while (agenda.queue.count > 0 && !prover->failed) {
        size_t known = agenda.members.count;
        run(prover, &agenda, agenda.queue.items[--agenda.queue.count]);
        while (known < agenda.members.count) {
            enqueue(&agenda, agenda.members.items[known++]);
        }
    }
    for (size_t i = 0; i < agenda.members.count; i++) {
        agenda.members.items[i]->complete = true;
    }
    free(agenda.queue.items);
    free(agenda.members.items);
    prover->agenda = outer;
}

const struct blp_atoms *blp_answers(struct blp_prover *prover,
                                    const struct blp_predicate *predicate,
                                    const struct blp_atom *goal)
{
    size_t number = blp_atoms_add(&prover->calls, goal, &prover->arena);
    bool fresh = number == prover->tables.count;
    if (fresh) {
        struct blp_call call = {.predicate = predicate, .goal = prover->calls.list.items[number]};
        VEC_PUSH(&prover->tables, arena_copy(&prover->arena, &call, 1, sizeof call));
        blp_prover_spend(prover, 8);
    }
    struct blp_call *call = prover->tables.items[number];
    struct blp_agenda *agenda = prover->agenda;
    if (call->complete) {
        return &call->answers;
    }
    if (agenda == NULL || agenda->component != predicate->component) {
        complete(prover, call);
        return &call->answers;
    }
    if (fresh) {
        VEC_PUSH(&agenda->members, call);
    }
    if (call->readers.count == 0 ||
        call->readers.items[call->readers.count - 1] != agenda->running) {
        VEC_PUSH(&call->readers, agenda->running);
    }
    return &call->answers;
}

void blp_tables_free(struct blp_prover *prover)
{
    for (size_t i = 0; i < prover->tables.count; i++) {
        blp_atoms_free(&prover->tables.items[i]->answers);
        free(prover->tables.items[i]->readers.items);
    }
    free(prover->tables.items);
    blp_atoms_free(&prover->calls);
}
