#include "tutor/calc/formula.h"

#include "base/short_string.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *at;
    tutor_look_up *look_up;
    const void *context;
} reader;

static size_t name_length(const char *text) {
    return islower((unsigned char)*text) ? strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-")
                                         : 0;
}

const char *tutor_next_name(const char *formula, size_t *length) {
    for (; *formula; formula += *length ? *length : 1) {
        *length = name_length(formula);
        if (*length && formula[*length] != '(' && !cs_starts_with(formula, "x ")) {
            return formula;
        }
    }
    return NULL;
}

static bool accept(reader *read, const char *sign) {
    bool found = cs_starts_with(read->at, sign);
    read->at += found ? strlen(sign) : 0;
    return found;
}

static double sum(reader *read);

static double call(reader *read, const char *name) {
    static const struct {
        const char *name;
        double (*apply)(double);
    } functions[] = {{"floor(", floor}, {"ceil(", ceil}, {"sqrt(", sqrt}, {"log2(", log2}};
    double value = sum(read);
    while (accept(read, ", ")) {
        value = (cs_starts_with(name, "min(") ? fmin : fmax)(value, sum(read));
    }
    for (size_t i = 0; i < CS_COUNT_OF(functions); i++) {
        if (strncmp(name, functions[i].name, strlen(functions[i].name)) == 0) {
            value = functions[i].apply(value);
        }
    }
    accept(read, ")");
    return value;
}

static double factor(reader *read) {
    const char *name = read->at;
    size_t length = name_length(name);
    read->at += length;
    if (accept(read, "(")) {
        return call(read, name);
    }
    if (length) {
        return read->look_up(read->context, name, length);
    }
    char *end;
    double number = (double)strtol(name, &end, 10);
    read->at = end;
    return number;
}

static double product(reader *read) {
    double value = factor(read);
    for (bool divides; (divides = accept(read, " / ")) || accept(read, " x ");) {
        value = divides ? value / factor(read) : value * factor(read);
    }
    return value;
}

static double sum(reader *read) {
    double value = product(read);
    for (bool subtracts; (subtracts = accept(read, " - ")) || accept(read, " + ");) {
        value += subtracts ? -product(read) : product(read);
    }
    return value;
}

double tutor_evaluate(const char *formula, tutor_look_up *look_up, const void *context) {
    reader read = {formula, look_up, context};
    double value = sum(&read);
    return *read.at ? NAN : value;
}
