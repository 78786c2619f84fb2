/* Puts what the engine tells during a transition into the latest event. */
#ifndef A5DES_SEARCH_EXPLORE_NEWS_H
#define A5DES_SEARCH_EXPLORE_NEWS_H

#include "search/explore/walk.h"

/* All but `turn` and `ended`. Their `self` is a struct walk. */
void news_fill(struct tracker *tracker);
void news_end_transition(struct walk *walk);

#endif
