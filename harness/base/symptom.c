#include "harness/base/symptom.h"

#include "harness/base/base.h"

static const struct {
    const char *name, *words;
} known[] = {
    [SYMPTOM_NAN_SIGN] = {"nan-sign", "a NaN has the wrong sign"},
    [SYMPTOM_NAN_PAYLOAD] = {"nan-payload", "a NaN's payload changes"},
    [SYMPTOM_ZERO_SIGN] = {"zero-sign", "a zero has the wrong sign"},
    [SYMPTOM_FLUSHED] = {"flushed", "subnormals are flushed to zero"},
    [SYMPTOM_NAN] = {"nan", "it gives NaN for a number"},
    [SYMPTOM_NAN_LOST] = {"nan-lost", "it gives a number for NaN"},
    [SYMPTOM_OVERFLOW] = {"overflow", "it gives infinity for a finite number"},
    [SYMPTOM_SIGN] = {"sign", "numbers have the wrong sign"},
    [SYMPTOM_SATURATED] = {"saturated", "it stops at the end of the range"},
    [SYMPTOM_UNWRITTEN] = {"unwritten", "elements are not written"},
    [SYMPTOM_NARROWED] = {"narrowed", "it computes in a narrower dtype"},
    [SYMPTOM_ROUNDED] = {"rounded", "it rounds otherwise"},
    [SYMPTOM_MISPLACED] = {"misplaced", "values land in the wrong places"},
    [SYMPTOM_VALUE] = {"value", "it gives wrong values"},
    {"accepted", "it accepts a bad call"},
    {"crash", "it crashes"},
    {"device", "it loses the device"},
    {"dtype", "the result has the wrong dtype"},
    {"function", "it calls f wrongly"},
    {"memory", "an output shares memory, or changes when it must not"},
    {"port", "the adapter fails"},
    {"refused", "it refuses a valid call"},
    {"shape", "the result has the wrong shape"},
    {"state", "it spoils a later call"},
    {"stray", "it writes outside its outputs"},
    {"timeout", "it hangs"},
};

static const unsigned of_elements = (2U << SYMPTOM_VALUE) - 1;

int symptom_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (equal(known[i].name, name))
            return (int)i;
    return -1;
}

const char *symptom_name(int symptom)
{
    return known[symptom].name;
}

const char *symptom_in_words(const char *name)
{
    int symptom = symptom_named(name);
    return symptom < 0 ? "" : known[symptom].words;
}

symptoms symptoms_of_one(unsigned own)
{
    return (symptoms){.lacked = own & of_elements ? ~own : 0, .telling = own & -own};
}

void symptoms_add(symptoms *sum, symptoms more)
{
    sum->lacked |= more.lacked;
    sum->telling |= more.telling;
    sum->is_firm |= more.is_firm;
}

int main_symptom(symptoms s)
{
    unsigned value = 1U << SYMPTOM_VALUE, shared = ~s.lacked & (value - 1);
    if (shared & (s.telling | 1U << SYMPTOM_SIGN) && s.telling & of_elements)
        return __builtin_ctz(shared & (s.telling | 1U << SYMPTOM_SIGN));
    return s.telling & value || !s.telling ? SYMPTOM_VALUE : __builtin_ctz(s.telling);
}

bool symptoms_are_among(symptoms s, unsigned listed)
{
    unsigned explained = listed & ~s.lacked & of_elements ? of_elements : 0;
    return s.telling && !(s.telling & ~listed & ~explained);
}
