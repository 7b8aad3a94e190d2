#include "tutor/calc/formula.h"

#include "base/short_string.h"
#include "tutor/calc/warps.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_ARGUMENTS = 7 };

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

/* 70 x (1 / 0.7) is 100, whatever its last bit. */
static double round_up(double value) {
    return fabs(value - round(value)) < 1e-13 * value ? round(value) : ceil(value);
}

static double call(reader *read, const char *name) {
    static const struct {
        const char *name;
        double (*apply)(double);
    } functions[] = {{"floor(", floor}, {"ceil(", round_up}, {"sqrt(", sqrt}, {"log2(", log2}};
    double arguments[MOST_ARGUMENTS];
    double value = arguments[0] = sum(read);
    size_t count = 1;
    for (; count < MOST_ARGUMENTS && accept(read, ", "); count++) {
        arguments[count] = sum(read);
        value = (cs_starts_with(name, "min(") ? fmin : fmax)(value, arguments[count]);
    }
    for (size_t i = 0; i < CS_COUNT_OF(functions); i++) {
        if (cs_starts_with(name, functions[i].name)) {
            value = functions[i].apply(value);
        }
    }
    if (cs_starts_with(name, "mixed(") || cs_starts_with(name, "busy(")) {
        tutor_warps warps = tutor_count_warps(arguments[0], arguments + 1, count / 2);
        value = *name == 'm' ? warps.mixed : warps.busy;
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
    double number = (double)strtoll(name, &end, 10);
    read->at = end;
    return accept(read, "^") ? pow(number, factor(read)) : number;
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
