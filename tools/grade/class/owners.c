#include "grade/class/owners.h"

#include "grade/submission/file_names.h"
#include "grade/submission/find_files.h"

/* A shorter id may be in a name by chance, as 1 is in lab-1.zip. */
enum { SHORTEST_TELLING_ID = 3 };

typedef bool test(const grade_student *student, const grade_handin *handin);

/* NULL unless exactly one student fits. */
static const grade_student *only_one(const grade_roster *roster, test *fits,
                                     const grade_handin *handin) {
    const grade_student *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < roster->count; i++) {
        if (fits(&roster->students[i], handin)) {
            found = &roster->students[i];
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

/* By an id of the institution's, and not a platform's own number. */
static bool is_known_as(const grade_student *student, const char *text) {
    bool is_known = grade_is_same_id(student->id, text) &&
                    strcmp(student->id, student->aliases[GRADE_CANVAS_ID]) != 0;
    for (unsigned alias = 0; alias < GRADE_CANVAS_ID; alias++) {
        is_known |= *student->aliases[alias] && grade_is_same_id(student->aliases[alias], text);
    }
    return *text && is_known;
}

/* 1 if the platform's number for them is the sender's, -1 if it is not, and 0 if that is unknown.
 */
static int compare_numbers(const grade_student *student, const grade_handin *handin) {
    grade_alias alias = handin->source == GRADE_FROM_CANVAS ? GRADE_CANVAS_ID : GRADE_PARTICIPANT;
    const char *own = student->aliases[alias];
    const char *given = handin->sender.aliases[alias];
    return !*own || !*given ? 0 : strcmp(own, given) == 0 ? 1 : -1;
}

static bool is_sender(const grade_student *student, const grade_handin *handin) {
    const grade_student *sender = &handin->sender;
    switch (handin->source) {
    case GRADE_FROM_LECTURER:
        return grade_is_same_id(student->id, handin->label) || is_known_as(student, handin->label);
    case GRADE_FROM_GRADESCOPE:
        return is_known_as(student, sender->aliases[GRADE_EMAIL]);
    case GRADE_FROM_BRIGHTSPACE: /* some sites put the username first */
        return cs_span_count(cs_span_of(sender->name), ' ') >= 2 &&
               is_known_as(
                   student,
                   cs_string_of("%.*s", (int)strcspn(sender->name, " "), sender->name).text);
    default:
        return compare_numbers(student, handin) > 0;
    }
}

bool grade_has_senders_name(const grade_student *student, const grade_handin *handin) {
    return student->name_key && student->name_key == handin->sender.name_key;
}

static bool is_namesake(const grade_student *student, const grade_handin *handin) {
    return grade_has_senders_name(student, handin) && compare_numbers(student, handin) >= 0;
}

/* Students type their own number into Gradescope, so it counts for less than their address. */
static bool has_senders_number(const grade_student *student, const grade_handin *handin) {
    const char *email = handin->sender.aliases[GRADE_EMAIL];
    return handin->source == GRADE_FROM_GRADESCOPE &&
           (is_known_as(student, handin->sender.aliases[GRADE_ID_NUMBER]) ||
            is_known_as(student, cs_string_of("%.*s", (int)strcspn(email, "@"), email).text));
}

static bool is_namesake_with_number(const grade_student *student, const grade_handin *handin) {
    return is_namesake(student, handin) &&
           grade_is_same_id(student->id, handin->sender.aliases[GRADE_CANVAS_ID]);
}

static bool has_in_entry(const grade_handin *handin, const char *piece) {
    const char *name = handin->source ? grade_entry_of(handin) : handin->label;
    return grade_has_piece(name, piece, strlen(piece));
}

static bool has_name_in_entry(const grade_student *student, const grade_handin *handin) {
    return has_in_entry(handin, student->name);
}

static bool has_id_in_entry(const grade_student *student, const grade_handin *handin) {
    return has_in_entry(handin, student->id);
}

static bool is_claimed(const grade_student *student, const grade_handin *handin) {
    return *handin->claim && grade_is_same_id(student->id, handin->claim);
}

/* The name of the file goes before the sheet's word, which may be a copy of another's. A person's
 * name goes before a number, which in a download may be the platform's own. */
static grade_owner find_on_roster(const grade_roster *roster, const grade_handin *handin) {
    static test *const certain[] = {is_sender, has_senders_number, is_namesake_with_number,
                                    is_namesake};
    static test *const likely[] = {grade_has_senders_name, has_name_in_entry, has_id_in_entry,
                                   is_claimed};
    for (size_t i = 0; i < CS_COUNT_OF(certain); i++) {
        const grade_student *student = only_one(roster, certain[i], handin);
        if (student) {
            return (grade_owner){student->id, true};
        }
    }
    for (size_t i = 0; i < CS_COUNT_OF(likely); i++) {
        const grade_student *student = only_one(roster, likely[i], handin);
        if (student) {
            return (grade_owner){student->id, !handin->source && has_id_in_entry(student, handin) &&
                                                  strlen(student->id) >= SHORTEST_TELLING_ID};
        }
    }
    return (grade_owner){0};
}

grade_owner grade_find_owner(const grade_assignment *assignment, const grade_roster *roster,
                             const grade_handin *handin) {
    const char *claim = handin->claim;
    cs_error ignored;
    if (roster->count) {
        return find_on_roster(roster, handin);
    }
    if (!*claim || handin->source == GRADE_FROM_GRADESCOPE) {
        return (grade_owner){0};
    }
    if (grade_is_same_id(claim, handin->label) || has_in_entry(handin, claim)) {
        return (grade_owner){claim, true};
    }
    bool is_no_id = !grade_check_id(handin->label, &ignored) ||
                    (handin->source == GRADE_FROM_CANVAS && assignment->is_personal);
    return (grade_owner){is_no_id ? claim : NULL};
}

void grade_read_claim(const grade_file_listing *listing, cs_text *claim) {
    const grade_assignment *assignment = listing->assignment;
    for (size_t i = 0; !claim->length && i < assignment->task_count; i++) {
        grade_attempt attempt = {&assignment->tasks[i], &(grade_submission){.listing = listing}};
        cs_error ignored;
        if (attempt.task->kind->runs_code) {
            continue;
        }
        grade_find_files(&attempt);
        const grade_entry *line = !attempt.obstacle.length && grade_read_sheet(&attempt, &ignored)
                                      ? grade_find_entry(&attempt.answers, "student")
                                      : NULL;
        if (line && grade_check_id(line->value, &ignored)) {
            cs_text_add(claim, line->value);
        }
        grade_end_attempt(&attempt);
    }
}
