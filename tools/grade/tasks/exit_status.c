#include "grade/tasks/exit_status.h"

#include "base/number.h"

bool grade_read_status(const cs_node *map, grade_status *status, cs_error *error) {
    static const char *const words[] = {"any", "failure", "error", NULL};
    enum { ANY, FAILURE, ERROR };
    const cs_node *node = cs_node_get(map, "status");
    int word = node ? cs_word_index(node->text, words) : -1;
    uint64_t number = 0;
    bool ok = !node || word >= 0 || (cs_parse_whole(node->text, &number) && number <= UINT8_MAX);
    status->code = !node             ? GRADE_ANY_STATUS
                   : word == ANY     ? GRADE_ANY_ENDING
                   : word >= FAILURE ? GRADE_ANY_FAILURE
                                     : (int)number;
    status->needs_message = word == ERROR;
    return ok ||
           CS_BLAME(node, error, "status must be any, failure, error, or a number from 0 to 255");
}

bool grade_must_fail(const grade_test *test) {
    grade_status status;
    cs_error ignored; /* it comes up when the case is read */
    return !grade_read_status(test->node, &status, &ignored) || status.code == GRADE_ANY_FAILURE ||
           status.code > 0;
}

/* Unless the case says, the status does not count, since many a main forgets to return 0. */
bool grade_ends_rightly(grade_status status, const grade_outcome *outcome, cs_text *out) {
    if (status.code == GRADE_ANY_ENDING) {
        return outcome->ending <= GRADE_SIGNALLED;
    }
    bool is_right = outcome->ending == GRADE_EXITED &&
                    (status.code == GRADE_ANY_FAILURE
                         ? outcome->code != 0
                         : status.code == GRADE_ANY_STATUS || outcome->code == status.code) &&
                    (!status.needs_message || outcome->errors.length);
    if (!is_right && status.code == GRADE_ANY_FAILURE) {
        cs_text_printf(out, "It must exit with a status other than 0%s.\n",
                       status.needs_message ? ", and say why on standard error" : "");
    } else if (!is_right && status.code != GRADE_ANY_STATUS) {
        cs_text_printf(out, "It must exit with status %d.\n", status.code);
    }
    return is_right;
}
