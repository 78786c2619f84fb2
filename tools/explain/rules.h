/* The stages of making an explanation. */
#ifndef A5DES_EXPLAIN_RULES_H
#define A5DES_EXPLAIN_RULES_H

#include "explain/explanation.h"

/* Steps of one thread that are this close count as one action, such as a check and its use. */
enum { CHECK_STEPS_MAX = 24 };

/* --- Choosing the events, while there is room (rules.c, rules_waits.c) --- */

void rules_choose_events(struct explanation *explanation);
struct event *rules_add_step(struct explanation *explanation, const struct step_record *record,
                             enum remark remark);
/* Does nothing unless both are lettered. */
void rules_add_edge(struct explanation *explanation, enum causal_kind kind,
                    const struct event *from, const struct event *to);
/* The giving up; with it the request that went unanswered, or else what came next. */
void rules_add_expiry(struct explanation *explanation);
/* Who waits for whom, from the culprit on; for a lock, also where it was taken. */
void rules_add_waits(struct explanation *explanation);
/* A test of time fails when a thread loses its CPU for much of the run. Gives whether one did. */
bool rules_add_delay(struct explanation *explanation);
/* The events of the nth evidence, of how a thread stood at the end and of the expiry, which are not
 * yet lettered. NULL for one outside the history. */
struct event *rules_evidence(struct explanation *explanation, uint32_t nth);
struct event *rules_end_of(struct explanation *explanation, uint32_t thread);
struct event *rules_giving_up(struct explanation *explanation);

/* --- The rest --- */

/* What the run itself suggests as the cause, and the origins (flows.c). */
void flows_find_origins(struct explanation *explanation);
void flows_guess_cause(struct explanation *explanation);
/* The last step of the thread that gave up or failed, before it did; or NULL. */
const struct step_record *flows_deciding_step(const struct explanation *explanation);
/* Follows the news back: what the thread last learnt, from whom, and what that one had learnt.
 * Gives how many it found, the latest first. */
uint32_t flows_trail(struct explanation *explanation, const struct step_record *from,
                     struct flow *flows, uint32_t count_max);
/* The hand-offs, barriers and complaint that go with the cause (hand_offs.c). */
void hand_offs_find(struct explanation *explanation);
/* Repeats the run, and gives every event its words (wording.c). */
void wording_name_events(struct explanation *explanation, const struct view_run *run);
void findings_state(struct explanation *explanation);

#endif
