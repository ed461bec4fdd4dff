/* What is wrong with a failing call, in a word. */
#ifndef HARNESS_SYMPTOM_H
#define HARNESS_SYMPTOM_H

#include <stdbool.h>

/* These are of wrong elements, the most telling first. The others are the names of causes. */
enum {
    SYMPTOM_NAN_SIGN,
    SYMPTOM_NAN_PAYLOAD,
    SYMPTOM_ZERO_SIGN,
    SYMPTOM_FLUSHED,
    SYMPTOM_NAN,
    SYMPTOM_NAN_LOST,
    SYMPTOM_OVERFLOW,
    SYMPTOM_SIGN, /* From here on, a few elements may have one by chance. */
    SYMPTOM_SATURATED,
    SYMPTOM_UNWRITTEN,
    SYMPTOM_NARROWED,
    SYMPTOM_ROUNDED,
    SYMPTOM_MISPLACED,
    SYMPTOM_VALUE, /* Every wrong element has it. */
};

/* Of wrong elements or calls, with a bit for each symptom. */
typedef struct {
    unsigned lacked;  /* By some of them. */
    unsigned telling; /* The most telling one of each. It is 0 if nothing is wrong. */
    bool is_firm;     /* There are enough of them to rule out chance. */
} symptoms;

/* -1 if there is none. */
int symptom_named(const char *name);
const char *symptom_name(int symptom);

/* "a NaN has the wrong sign". It is "" for an unknown name. */
const char *symptom_in_words(const char *name);

/* Those of one thing, which has the symptoms `own`. */
symptoms symptoms_of_one(unsigned own);
void symptoms_add(symptoms *sum, symptoms more);

/* The most telling that all have, unless each has a better one. Else the most telling of any. */
int main_symptom(symptoms s);

/* Whether one of the `listed` explains each. */
bool symptoms_are_among(symptoms s, unsigned listed);

#endif
