/* Stands for a library that was built by another compiler, and so has no hooks. */
#ifndef A5DES_TESTS_CORRECT_LIBRARY_H
#define A5DES_TESTS_CORRECT_LIBRARY_H

int library_get(const int *place);
void library_put(int *place, int value);
/* Gives 0 until it has been called so many times for this counter. */
int library_work(int *counter, int calls);

#endif
