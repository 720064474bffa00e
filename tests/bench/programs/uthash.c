/* uthash, utlist, utarray and utstring: macros that expand into large pointer-chasing functions. */
#include "inputs.h"
#include <utarray.h>
#include <uthash.h>
#include <utlist.h>
#include <utstring.h>

typedef struct Word {
    char text[12];
    int count;
    struct Word *prev, *next;
    UT_hash_handle hh;
} Word;

static int by_text(const Word *a, const Word *b) { return strcmp(a->text, b->text); }
static int by_count(const Word *a, const Word *b) { return b->count - a->count; }
static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

int main(void) {
    static const char *const syllables[] = {"ka", "to", "mi", "ra", "su", "ne", "lo", "vi", "an"};
    Word *table = NULL, *list = NULL, *word, *following;
    for (int i = 0; i < 2000; i++) {
        char text[12] = "";
        for (int n = 1 + random32() % 4; n--;)
            strcat(text, syllables[random32() % COUNT(syllables)]);
        HASH_FIND_STR(table, text, word);
        if (!word) {
            word = calloc(1, sizeof *word);
            strcpy(word->text, text);
            HASH_ADD_STR(table, text, word);
        }
        word->count++;
    }
    printf("%u words\n", HASH_COUNT(table));
    HASH_SORT(table, by_text);

    UT_array *counts;
    utarray_new(counts, &ut_int_icd);
    HASH_ITER(hh, table, word, following) {
        if (word->count == 1) {
            HASH_DEL(table, word);
            free(word);
        } else {
            DL_APPEND(list, word);
            utarray_push_back(counts, &word->count);
        }
    }
    DL_SORT(list, by_count);
    utarray_sort(counts, by_value);

    UT_string *report;
    utstring_new(report);
    DL_FOREACH(list, word) utstring_printf(report, "%s=%d ", word->text, word->count);
    printf("%u repeated, median %d\n%.70s\n%08x\n", HASH_COUNT(table),
           *(int *)utarray_eltptr(counts, utarray_len(counts) / 2), utstring_body(report),
           hash_bytes(utstring_body(report), utstring_len(report)));
    return 0;
}
